// Instants, dates and durations, and their spellings.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace strikeflow {

using Nanos = std::chrono::nanoseconds;
using UnixNanos = std::chrono::sys_time<Nanos>;
using Date = std::chrono::sys_days;

inline constexpr UnixNanos kNoTime = UnixNanos::min();

// Over 365 days, and not below 0.
constexpr double years_between(UnixNanos from, UnixNanos to) {
  constexpr Nanos kYear = std::chrono::days{365};
  return to > from ? static_cast<double>((to - from).count()) / static_cast<double>(kYear.count())
                   : 0.0;
}

// A time on the clocks of a zone, as in "16:00 America/New_York".
struct LocalTime {
  std::chrono::seconds since_midnight{0};
  std::string zone = "UTC";

  bool operator==(const LocalTime&) const = default;
};

// ISO 8601 with a time of day, or an epoch number in s, ms, µs or ns. Between 1970 and 2200.
std::optional<UnixNanos> parse_time(std::string_view text);

// A number and a unit, as in "250ms" or "1h".
std::optional<Nanos> parse_duration(std::string_view text);

// Null for an unknown zone, too.
std::optional<LocalTime> parse_local_time(std::string_view text);

UnixNanos instant_of(Date date, const LocalTime& time);

// 2024-01-02T14:30:00.250000000Z
std::string format_time(UnixNanos time);

// 2024-03-15T13:30:00Z
std::string format_seconds(UnixNanos time);

}  // namespace strikeflow
