// The keys of a chain that a `set` request may change too.
#pragma once

#include "daemon/core/market.hpp"
#include "daemon/settings/value.hpp"

namespace strikeflow::config {

// Those of `vol`, `rate`, `yield` and `dividends` that the table has. Of the chain, it reads the
// name, the model, the steps and the expiry times.
ParameterChange read_parameters(const Value& table, const ChainSpec& chain);

}  // namespace strikeflow::config
