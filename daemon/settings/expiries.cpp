#include "daemon/settings/expiries.hpp"

#include <algorithm>

#include "protocol/symbols.hpp"
#include "protocol/text.hpp"

namespace strikeflow::config {
namespace {

// A spreadsheet's day number, or a date of six digits, would read as an epoch time in 1970.
constexpr Date kEarliestDate{std::chrono::year{1980} / 1 / 1};

LocalTime read_local_time(const Value& value) {
  const std::optional<LocalTime> time = parse_local_time(value.text());
  if (!time) value.refuse(R"(is not a time and a known zone, such as "16:00 America/New_York")");
  return *time;
}

bool is_bare_number(std::string_view text) {
  return std::ranges::all_of(text, [](char letter) { return is_digit(letter) || letter == '.'; });
}

DateTime read_date_time(const Value& value) {
  Parsed<DateTime> parsed = parse_date_time(value.text());
  if (!parsed && is_bare_number(value.spelling)) {
    if (const std::optional<UnixNanos> epoch = parse_time(value.spelling)) {
      const Date date = std::chrono::floor<std::chrono::days>(*epoch);
      parsed = {.value = {.date = date,
                          .time_of_day = *epoch - date,
                          .utc_offset = std::chrono::minutes{0}}};
    }
  }
  if (!parsed) value.refuse("{}", parsed.fault);
  const DateTime& time = parsed.value;
  if (time.date < kEarliestDate) value.refuse("is before 1980; write a date as 2024-03-15");
  if (time.time_of_day.value_or(Nanos{0}) != Nanos{0} && !time.utc_offset) {
    value.refuse("has no time zone; end it with Z or an offset, as in 2024-03-15T16:00:00-04:00");
  }
  return time;
}

bool may_be_date_alone(const DateTime& time) {
  return time.time_of_day.value_or(Nanos{0}) == Nanos{0} &&
         time.utc_offset.value_or(std::chrono::minutes{0}) == std::chrono::minutes{0};
}

// An OCC symbol says what its root is. Of any other, it is the longest root that starts it.
const LocalTime* expiry_time_of(std::string_view symbol, const ChainSpec& chain) {
  const std::optional<OccSymbol> occ = parse_occ(symbol);
  const LocalTime* found = nullptr;
  for (const auto& [root, time] : chain.expiry_time) {  // Sorted, so the longest comes last.
    if (root.empty() || (occ ? occ->root == root : symbol.starts_with(root))) found = &time;
  }
  return found;
}

}  // namespace

std::map<std::string, LocalTime> read_expiry_times(const Value& value) {
  if (value.kind != Value::Kind::table) return {{"", read_local_time(value)}};
  std::map<std::string, LocalTime> times;
  for (const Value& entry : value.children) {
    const bool is_default = entry.key == "*";
    if (!is_default && entry.key.find_first_of("*?") != std::string::npos) {
      refuse_at(entry.origin, R"(expiry_time takes whole roots, or "*" for the rest, not {})",
                quote(entry.key));
    }
    times[is_default ? "" : entry.key] = read_local_time(entry);
  }
  return times;
}

UnixNanos read_expiry(const Value& value, std::string_view symbol, const ChainSpec& chain,
                      bool typed) {
  const DateTime time = read_date_time(value);
  const bool means_midnight = typed && time.utc_offset && !is_bare_number(value.spelling) &&
                              expiry_time_of(symbol, chain) == nullptr;
  if (may_be_date_alone(time) && !means_midnight) return expiry_on(time.date, value, symbol, chain);
  if (time.instant() != std::chrono::floor<std::chrono::seconds>(time.instant())) {
    value.refuse("must be in whole seconds");
  }
  return time.instant();
}

UnixNanos expiry_on(Date date, const Value& value, std::string_view symbol,
                    const ChainSpec& chain) {
  if (const LocalTime* time = expiry_time_of(symbol, chain)) return instant_of(date, *time);
  if (chain.expiry_time.empty()) {
    value.refuse(
        R"(gives a date alone, so chain {} needs an expiry_time, such as "16:00 America/New_York")",
        quote(chain.name));
  }
  const std::optional<OccSymbol> occ = parse_occ(symbol);
  value.refuse("gives a date alone, and the expiry_time of chain {} has no root for {}",
               quote(chain.name), quote(occ ? occ->root : symbol));
}

UnixNanos read_day_start(const Value& value, const ChainSpec& chain) {
  const DateTime time = read_date_time(value);
  if (time.utc_offset || chain.expiry_time.empty()) return time.instant();
  return instant_of(time.date, LocalTime{.zone = chain.expiry_time.begin()->second.zone});
}

}  // namespace strikeflow::config
