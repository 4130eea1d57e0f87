// Cox-Ross-Rubinstein trees on the CPU.
#pragma once

#include <span>

#include "strikeflow/pricing.hpp"

namespace strikeflow::kernels::cpu {

// The options have steps and years above 0, and valid terms; dividends are not read. One whose
// tree is neither sound nor still, as with a NaN vol, gets NaN. After a thread's first call with a
// tree of that size, nothing is allocated.
void tree_prices(std::span<const Option> options, std::span<double> prices, Precision precision);
void tree_valuations(std::span<const Option> options, std::span<Valuation> valuations,
                     Precision precision);

}  // namespace strikeflow::kernels::cpu
