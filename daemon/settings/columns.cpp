#include "daemon/settings/columns.hpp"

#include <algorithm>
#include <iterator>
#include <string>
#include <vector>

#include "daemon/support/log.hpp"
#include "protocol/symbols.hpp"
#include "protocol/text.hpp"

namespace strikeflow::config {

void warn_of_misspelt_columns(const TableReader& table, std::span<const std::string_view> known) {
  std::vector<std::string_view> absent;
  std::ranges::copy_if(known, std::back_inserter(absent),
                       [&](std::string_view name) { return !table.find(name); });
  for (const std::string& column : table.columns()) {
    if (column.empty() || std::ranges::find(known, column) != known.end()) continue;
    if (const std::string hint = suggestion(column, absent); !hint.empty()) {
      log::warning("{}: column \"{}\" is not read{}", table.place(), printable(column), hint);
    }
  }
}

}  // namespace strikeflow::config
