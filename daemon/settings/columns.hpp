// Columns that a table may have meant otherwise.
#pragma once

#include <span>
#include <string_view>

#include "protocol/table.hpp"

namespace strikeflow::config {

// An optional column under a wrong name would take its default without a word.
void warn_of_misspelt_columns(const TableReader& table, std::span<const std::string_view> known);

}  // namespace strikeflow::config
