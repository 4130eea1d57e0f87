// The numbered events that are not records.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "daemon/core/market.hpp"
#include "daemon/core/stamp.hpp"
#include "daemon/surface/fit.hpp"

namespace strikeflow::core {

// A feed, or a recording's dataset: a place in Core::sources.
using SourceId = std::uint32_t;

struct Silence {
  SourceId source = 0;
};

// Every source has been silent, for a time unknown.
struct Restart {};

struct Reconfiguration {
  std::shared_ptr<const Market> market;
};

struct PositionChange {
  std::string portfolio;
  PositionSpec position;  // with no multiplier, it keeps the one that it has
};

struct SliceFit {
  UnixNanos expiry;
  UnixNanos ts;  // of the last quote that went in
  surface::ExpiryFit values;
};

struct Fit {
  std::string chain;
  std::string symbol;
  Stamp last_quote;
  std::vector<std::shared_ptr<const SliceFit>> slices;  // the other expiries keep their fits
};

// Journals hold the place of each in this list.
using Change =
    std::variant<Silence, Restart, Reconfiguration, ParameterChange, PositionChange, Fit>;

}  // namespace strikeflow::core
