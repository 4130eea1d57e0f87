// European closed forms and implied vols on the CPU.
#pragma once

#include <cstddef>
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

// For any options: answers in double precision for as many from the front as are plainly valid
// closed forms, and gives their number. Checking one at a time would take half as long again.
std::size_t answer_plain_front(std::span<const Option> options, std::span<double> prices);
std::size_t answer_plain_front(std::span<const Option> options, std::span<Valuation> valuations);

}  // namespace strikeflow::kernels::cpu
