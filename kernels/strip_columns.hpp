// The terms of a strip's options, laid out for lanes.
#pragma once

#include <cstddef>
#include <vector>

#include "kernels/stored_results.hpp"

namespace strikeflow::kernels {

struct TermColumns {
  const double* data;
  std::size_t stride;

  [[nodiscard]] constexpr const double* sign() const { return data; }
  [[nodiscard]] constexpr const double* strike() const { return data + stride; }
  [[nodiscard]] constexpr const double* vol() const { return data + 2 * stride; }
};

// The data of TermColumns, with the stride of the figures. The vol is NaN in the padding, and for
// an option that cannot be priced.
std::vector<double> term_columns_of(const StripTerms& terms);

}  // namespace strikeflow::kernels
