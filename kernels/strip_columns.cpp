#include "kernels/strip_columns.hpp"

#include <cmath>

#include "kernels/lanes/common.hpp"

namespace strikeflow::kernels {

std::vector<double> term_columns_of(const StripTerms& terms) {
  const std::size_t stride = column_stride(terms.options.size());
  std::vector<double> columns(3 * stride, kNaN);
  for (std::size_t index = 0; index < terms.options.size(); ++index) {
    const StripOption& option = terms.options[index];
    const bool valid = std::isfinite(option.strike) && std::isfinite(option.vol) &&
                       option.vol >= 0 && (option.strike > 0 || terms.model == Model::bachelier);
    const bool closed_form =
        option.style == Style::european && terms.steps == 0 && terms.dividends.empty();
    columns[index] = sign_of(option.right);
    columns[stride + index] = option.strike;
    if (valid && closed_form) columns[2 * stride + index] = option.vol;
  }
  return columns;
}

}  // namespace strikeflow::kernels
