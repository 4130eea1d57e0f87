#include "daemon/support/service_manager.hpp"

#include <fmt/core.h>
#include <systemd/sd-daemon.h>

#include <algorithm>
#include <cstdint>
#include <string>

namespace strikeflow::service_manager {

void ready() { sd_notify(0, "READY=1"); }

void reloading() {
  const auto now = std::chrono::duration_cast<std::chrono::microseconds>(
      std::chrono::steady_clock::now().time_since_epoch());
  sd_notify(0, fmt::format("RELOADING=1\nMONOTONIC_USEC={}", now.count()).c_str());
}

void stopping() { sd_notify(0, "STOPPING=1"); }

void status(std::string_view line) {
  std::string message = fmt::format("STATUS={}", line);
  std::ranges::replace(message, '\n', ' ');  // A new line would begin another assignment.
  sd_notify(0, message.c_str());
}

void extend_timeout(std::chrono::microseconds time) {
  sd_notify(0, fmt::format("EXTEND_TIMEOUT_USEC={}", time.count()).c_str());
}

Watchdog::Watchdog() {
  // A call may come almost an interval late, so two intervals must fit well within the timeout.
  constexpr std::uint64_t kIntervalsPerTimeout = 4;
  std::uint64_t timeout = 0;
  if (sd_watchdog_enabled(0, &timeout) > 0) {
    interval_ = std::chrono::microseconds{timeout / kIntervalsPerTimeout};
  }
}

void Watchdog::feed(std::chrono::steady_clock::time_point now) noexcept {
  if (!interval_ || now < due_) return;
  due_ = now + *interval_;
  sd_notify(0, "WATCHDOG=1");
}

}  // namespace strikeflow::service_manager
