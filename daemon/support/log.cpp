#include "daemon/support/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <memory>

namespace strikeflow::log {
namespace {

spdlog::logger& logger() {
  static spdlog::logger instance = [] {
    spdlog::logger made{"strikeflow", std::make_shared<spdlog::sinks::stderr_sink_mt>()};
    made.set_pattern("%n: %l: %v");  // The service manager adds the time.
    return made;
  }();
  return instance;
}

spdlog::level::level_enum spdlog_level(Level level) {
  if (level == Level::info) return spdlog::level::info;
  return level == Level::warning ? spdlog::level::warn : spdlog::level::err;
}

}  // namespace

void write(Level level, std::string_view line) {
  logger().log(spdlog_level(level), spdlog::string_view_t{line.data(), line.size()});
}

void set_threshold(Level level) { logger().set_level(spdlog_level(level)); }

}  // namespace strikeflow::log
