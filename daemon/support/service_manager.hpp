// What the daemon tells systemd. Without systemd these calls do nothing.
#pragma once

#include <chrono>
#include <optional>
#include <string_view>

namespace strikeflow::service_manager {

// Also ends a reload.
void ready();
void reloading();
void stopping();

// The line that `systemctl status` shows.
void status(std::string_view line);

// Asks for this much more time to start or stop, from now.
void extend_timeout(std::chrono::microseconds time);

class Watchdog {
 public:
  Watchdog();

  // The longest that a loop may sleep between two calls of `feed`. None without a watchdog.
  [[nodiscard]] std::optional<std::chrono::microseconds> interval() const { return interval_; }

  // Call it on every turn of a healthy loop: it sends once an interval.
  void feed(std::chrono::steady_clock::time_point now) noexcept;

 private:
  std::optional<std::chrono::microseconds> interval_;
  std::chrono::steady_clock::time_point due_;
};

}  // namespace strikeflow::service_manager
