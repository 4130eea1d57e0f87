#include "daemon/support/signals.hpp"

#include <sys/signalfd.h>

#include <csignal>

namespace strikeflow {
namespace {

int block_and_open(std::initializer_list<int> numbers) {
  sigset_t set;
  sigemptyset(&set);
  for (const int number : numbers) sigaddset(&set, number);
  pthread_sigmask(SIG_BLOCK, &set, nullptr);
  return signalfd(-1, &set, SFD_NONBLOCK | SFD_CLOEXEC);
}

}  // namespace

Signals::Signals(std::initializer_list<int> numbers)
    : descriptor_{block_and_open(numbers), "cannot watch for signals"} {}

std::optional<int> Signals::take() {
  signalfd_siginfo signal{};
  if (read(descriptor_.get(), &signal, sizeof signal) != sizeof signal) return std::nullopt;
  return static_cast<int>(signal.ssi_signo);
}

}  // namespace strikeflow
