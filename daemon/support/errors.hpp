// How a command ends.
#pragma once

#include <cstdint>
#include <stdexcept>

namespace strikeflow {

enum class ExitStatus : std::uint8_t { done = 0, failed = 1, wrong_call = 2, input_rejected = 3 };

// A wrong call or configuration. Any other exception is a failure.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace strikeflow
