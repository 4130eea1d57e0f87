// The tables that a configuration names. A row reads like a TOML table of its filled cells.
#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>

#include "daemon/core/market.hpp"
#include "daemon/settings/value.hpp"

namespace strikeflow::config {

// What reading any part of a configuration needs.
struct Context {
  std::filesystem::path base;  // the folder that paths start from
  Limits limits;
};

struct RowLayout {
  std::string_view noun;                      // what a row is, for messages
  std::span<const std::string_view> columns;  // the first one must be there
  bool columns_are_keys = false;              // so a misspelt one is refused
  // A file may do without a header if this holds for its first line: then it is the first column.
  bool (*stands_alone)(std::string_view line) = nullptr;
};

using RowVisitor = std::function<void(const Value& row)>;

// Reads the file that `file` names. A row lasts for the call.
void read_rows(const Value& file, const RowLayout& layout, const Context& context,
               const RowVisitor& visit);

// Refuses a name that comes a second time, and says where the first stood.
class UniqueNames {
 public:
  void add(const Origin& origin, std::string_view noun, const std::string& name);

 private:
  std::unordered_map<std::string, std::uint64_t> lines_;
};

}  // namespace strikeflow::config
