#include "daemon/settings/rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <system_error>
#include <utility>
#include <vector>

#include "daemon/settings/columns.hpp"
#include "daemon/support/log.hpp"
#include "protocol/byte_stream.hpp"
#include "protocol/records.hpp"
#include "protocol/table.hpp"
#include "protocol/text.hpp"

namespace strikeflow::config {
namespace {

// Text that was copied from a web page has no-break spaces, which no feed's symbol has.
std::string with_plain_spaces(std::string_view cell) {
  constexpr std::string_view kNoBreakSpace = "\u00A0";
  std::string text;
  for (std::size_t at = cell.find(kNoBreakSpace); at != std::string_view::npos;
       at = cell.find(kNoBreakSpace)) {
    text.append(cell.substr(0, at)).push_back(' ');
    cell.remove_prefix(at + kNoBreakSpace.size());
  }
  return text.append(cell);
}

// With its line end. A line too long for a symbol comes in pieces, and the first is refused.
std::string_view peek_line(ByteStream& stream) {
  constexpr std::size_t kLongest = 2 * kSymbolBytesMax;
  stream.extend_to(kLongest);
  const std::string_view text = stream.bytes().substr(0, kLongest);
  const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
  return text.substr(0, end + (text.substr(end).starts_with("\r\n") ? 2 : 1));
}

void visit_lines(ByteStream& stream, const RowLayout& layout, Value& row, const RowVisitor& visit) {
  for (std::string_view line = peek_line(stream); !line.empty(); line = peek_line(stream)) {
    ++row.origin.line;
    row.children = {{.origin = row.origin,
                     .key = std::string{layout.columns.front()},
                     .spelling = with_plain_spaces(trimmed(line))}};
    stream.consume(line.size());
    if (!row.children.front().spelling.empty()) visit(row);
  }
  if (!stream.facts().fault.empty()) refuse_at(row.origin, "{}", stream.facts().fault);
}

void visit_rows(TableReader table, const RowLayout& layout, Value& row, const RowVisitor& visit) {
  row.origin.line = table.line();
  for (const std::string& message : misspelt_columns(table, layout.columns)) {
    if (layout.columns_are_keys) throw UsageError{message};
    log::warning("{}", message);
  }

  std::vector<std::pair<std::string_view, std::size_t>> columns{
      {layout.columns.front(), table.require(layout.columns.front())}};
  for (const std::string_view name : layout.columns.subspan(1)) {
    if (const std::optional<std::size_t> column = table.find(name)) {
      columns.emplace_back(name, *column);
    }
  }
  while (table.next()) {
    row.origin.line = table.line();
    if (!table.fault().empty()) refuse_at(row.origin, "{}", table.fault());
    row.children.clear();
    for (const auto& [name, column] : columns) {
      if (table.cell(column).empty()) continue;
      row.children.push_back({.origin = row.origin,
                              .key = std::string{name},
                              .spelling = with_plain_spaces(table.cell(column)),
                              .mark = table.decimal_mark()});
    }
    if (const Value* first = row.find(layout.columns.front()); first && first->is("total")) {
      log::warning("{}is read as a {}; remove the row if it is a sum", first->subject(),
                   layout.noun);
    }
    visit(row);
  }
}

}  // namespace

void read_rows(const Value& file, const RowLayout& layout, const Context& context,
               const RowVisitor& visit) {
  const std::filesystem::path path = file.path(context.base);
  Value row{.origin = {.source = path.native()},
            .key = fmt::format("the {}", layout.noun),
            .kind = Value::Kind::table};
  try {
    std::unique_ptr<ByteStream> stream = ByteStream::open(path.string());
    if (layout.stands_alone != nullptr &&
        layout.stands_alone(with_plain_spaces(trimmed(peek_line(*stream))))) {
      visit_lines(*stream, layout, row, visit);
    } else {
      visit_rows({std::move(stream), layout.columns, context.limits.message_bytes}, layout, row,
                 visit);
    }
  } catch (const std::system_error& error) {
    refuse_at(file.origin, "{}", error.what());
  } catch (const TableError& error) {
    throw UsageError{error.what()};
  }
}

void UniqueNames::add(const Origin& origin, std::string_view noun, const std::string& name) {
  const auto [first, is_new] = lines_.try_emplace(name, origin.line);
  if (is_new) return;
  const bool elsewhere = first->second != origin.line && first->second != 0;
  refuse_at(origin, "{} {} is given twice{}", noun, quote(name),
            elsewhere ? fmt::format(", first on line {}", first->second) : "");
}

}  // namespace strikeflow::config
