// Signals as something to poll, so that none interrupts a call.
#pragma once

#include <initializer_list>
#include <optional>

#include "daemon/support/descriptor.hpp"

namespace strikeflow {

class Signals {
 public:
  // Blocks them for good, in this thread and in those that it starts later: make it before any.
  Signals(std::initializer_list<int> numbers);

  // Readable while a signal waits.
  [[nodiscard]] int descriptor() const { return descriptor_.get(); }

  // The number of a signal that has come. Does not wait.
  std::optional<int> take();

 private:
  Descriptor descriptor_;
};

}  // namespace strikeflow
