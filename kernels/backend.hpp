// Which hardware computes.
#pragma once

#include <cstdint>
#include <string>

#include "strikeflow/pricing.hpp"

namespace strikeflow::kernels {

// Goes up whenever a released result changes in any bit.
inline constexpr std::uint32_t kNumericsVersion = 1;

struct BackendChoice {
  Backend backend;     // cuda or cpu
  std::string device;  // the GPU's name, or the instruction set
  std::string reason;  // why this one, for the log
};

// Throws std::runtime_error, with the cause, if `wanted` is cuda and no GPU works.
BackendChoice choose_backend(Backend wanted);

}  // namespace strikeflow::kernels
