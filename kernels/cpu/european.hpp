// European closed forms and implied vols on the CPU.
#pragma once

#include <span>

#include "strikeflow/pricing.hpp"

namespace strikeflow::kernels::cpu {

// The options are valid, with years above 0. Their style, steps and dividends are not read.
void european_prices(std::span<const Option> options, std::span<double> prices,
                     Precision precision);
void european_valuations(std::span<const Option> options, std::span<Valuation> valuations,
                         Precision precision);
void european_vols(std::span<const Option> options, std::span<const double> prices,
                   std::span<ImpliedVol> vols);

}  // namespace strikeflow::kernels::cpu
