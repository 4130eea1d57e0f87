// Keeps a thread on one CPU.
#pragma once

#include <pthread.h>

#include <string_view>

namespace strikeflow {

// Threads that it starts afterwards inherit the CPU. Throws UsageError, naming `setting` and the
// CPUs that the caller may use.
void pin_thread(pthread_t thread, int cpu, std::string_view setting);

}  // namespace strikeflow
