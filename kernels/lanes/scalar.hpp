// The scalar lane, in kernels::scalar: for ordinary code and, under nvcc, for kernels too.
#pragma once

#include "kernels/lanes/common.hpp"

namespace strikeflow::kernels::scalar {

// clang-format off
#include "kernels/lanes/scalar.inl"
#include "kernels/formulas/math.inl"
#include "kernels/formulas/european.inl"
#include "kernels/formulas/european_vol.inl"
// clang-format on

}  // namespace strikeflow::kernels::scalar
