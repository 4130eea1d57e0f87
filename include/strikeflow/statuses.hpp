// Why a published value is, or is not, there. The numbers are those of the binary messages.
#pragma once

#include <cstdint>

namespace strikeflow {

// Of a book, a chain, a surface or a risk.
enum class TopicStatus : std::uint8_t {
  ok,
  waiting,
  held,
  crossed,
  locked,
  stale,
  halted,
  partial
};

enum class OptionStatus : std::uint8_t { ok, no_vol, invalid, expired };

enum class IvStatus : std::uint8_t {
  ok,
  no_quote,
  crossed,
  below_intrinsic,
  above_bound,
  vol_indeterminate,
  expired,
  stale,
};

}  // namespace strikeflow
