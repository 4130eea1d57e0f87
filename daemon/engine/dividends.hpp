// A chain's dividends, as a batch pricer takes them.
#pragma once

#include <vector>

#include "daemon/core/market.hpp"
#include "strikeflow/pricing.hpp"

namespace strikeflow::engine {

// Those that drop after `now` and by `expiry`.
inline void append_dividends(const ChainParameters& parameters, UnixNanos now, UnixNanos expiry,
                             std::vector<Dividend>& out) {
  for (const DatedValue& dividend : parameters.dividends) {
    if (dividend.time > now && dividend.time <= expiry) {
      out.push_back({years_between(now, dividend.time), dividend.value});
    }
  }
}

}  // namespace strikeflow::engine
