#include "daemon/settings/columns.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "protocol/symbols.hpp"
#include "protocol/text.hpp"

namespace strikeflow::config {

std::vector<std::string> misspelt_columns(const TableReader& table,
                                          std::span<const std::string_view> known) {
  std::vector<std::string_view> absent;
  std::ranges::copy_if(known, std::back_inserter(absent),
                       [&](std::string_view name) { return !table.find(name); });
  std::vector<std::string> messages;
  for (const std::string& column : table.columns()) {
    if (column.empty() || std::ranges::find(known, column) != known.end()) continue;
    if (const std::string hint = suggestion(column, absent); !hint.empty()) {
      messages.push_back(
          fmt::format("{}: column \"{}\" is not read{}", table.place(), printable(column), hint));
    }
  }
  return messages;
}

}  // namespace strikeflow::config
