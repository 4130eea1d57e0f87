// Columns that a table may have meant otherwise.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "protocol/table.hpp"

namespace strikeflow::config {

// A message for each column whose name is close to a known one that the table lacks. An optional
// column under a wrong name would take its default without a word.
std::vector<std::string> misspelt_columns(const TableReader& table,
                                          std::span<const std::string_view> known);

}  // namespace strikeflow::config
