#include "daemon/support/affinity.hpp"

#include <fmt/format.h>
#include <sched.h>

#include <vector>

#include "daemon/support/errors.hpp"

namespace strikeflow {

void pin_thread(pthread_t thread, int cpu, std::string_view setting) {
  cpu_set_t set;
  CPU_ZERO(&set);
  CPU_SET(cpu, &set);  // A number out of range leaves the set empty, which is refused.
  if (pthread_setaffinity_np(thread, sizeof set, &set) == 0) return;

  std::vector<int> allowed;
  sched_getaffinity(0, sizeof set, &set);
  for (int other = 0; other < CPU_SETSIZE; ++other) {
    if (CPU_ISSET(other, &set)) allowed.push_back(other);
  }
  throw UsageError{fmt::format("{}: cannot run on CPU {}; this process may use {}", setting, cpu,
                               fmt::join(allowed, ", "))};
}

}  // namespace strikeflow
