#include "daemon/price_table/layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <tuple>

#include "daemon/settings/columns.hpp"
#include "daemon/support/log.hpp"
#include "protocol/csv.hpp"

namespace strikeflow::price_table {
namespace {

void check_header(const TableReader& table) {
  const auto inputs = std::span{kColumnNames}.first(kInputColumns);
  for (const std::string& message : config::misspelt_columns(table, inputs))
    log::warning("{}", message);
  for (const Column column : {Column::right, Column::underlying, Column::strike, Column::years}) {
    std::ignore = table.require(name_of(column));
  }
  if (!table.find("vol") && !table.find("price")) {
    throw TableError{table.place() + ": the header has neither a vol nor a price column"};
  }
  std::vector<std::string_view> replaced;
  for (const std::string_view name : std::span{kColumnNames}.subspan(kInputColumns)) {
    if (table.find(name)) replaced.push_back(name);
  }
  if (!replaced.empty()) {
    log::warning("{}: the results replace the table's own {}", table.place(),
                 fmt::join(replaced, ", "));
  }
}

}  // namespace

Layout::Layout(const TableReader& table)
    : file_{table.name()}, mark_{table.decimal_mark()}, input_width_{table.columns().size()} {
  check_header(table);
  for (std::size_t index = 0; index < kInputColumns; ++index) {
    positions_.at(index) = table.find(kColumnNames.at(index));
  }
  for (const std::string& name : table.columns()) outputs_.push_back(from_name<Column>(name));
  for (const std::string_view name :
       std::span{kColumnNames}.subspan(static_cast<std::size_t>(Column::vol))) {
    if (!table.find(name)) outputs_.push_back(from_name<Column>(name));
  }
  for (std::size_t index = 0; index < outputs_.size(); ++index) {
    const std::optional<Column> column = outputs_[index];
    append_csv_text(column ? name_of(*column) : table.header()[index], header_line_);
    header_line_ += index + 1 < outputs_.size() ? ',' : '\n';
  }
}

bool Layout::is_short(std::size_t width) const {
  return std::ranges::any_of(positions_,
                             [&](std::optional<std::size_t> at) { return at && *at >= width; });
}

}  // namespace strikeflow::price_table
