// The inputs in force for a slice: what its options are priced with, and their status.
#pragma once

#include <cstddef>

#include "daemon/core/core.hpp"
#include "kernels/ticker.hpp"
#include "strikeflow/statuses.hpp"

namespace strikeflow::core {

struct SliceState {
  TopicStatus status = TopicStatus::waiting;
  kernels::MarketPoint point{kMissing, kMissing, kMissing, kMissing};
  UnixNanos time = kNoTime;
  std::size_t dividends_paid = 0;
  bool expired = false;
  double settlement = kMissing;

  // Whether the back end has anything to compute.
  [[nodiscard]] bool is_live() const { return status != TopicStatus::waiting && !expired; }
};

// The zero rate from `now` to `expiry`: linear in rate times time, and flat beyond the ends.
double zero_rate(const RateCurve& curve, UnixNanos now, UnixNanos expiry);

// A rate from a curve drifts with the time. Where a solution is cached for its rate, the curve is
// read at the start of the minute.
double slice_rate(const ChainParameters& parameters, bool has_americans, UnixNanos now,
                  UnixNanos expiry);

std::size_t dividends_paid(const ChainParameters& parameters, UnixNanos now);

TopicStatus status_of(const Series& series);

SliceState state_of(const Slice& slice);

// As it would be under other parameters, with another fit or at another time.
SliceState state_of(const Slice& slice, const ChainParameters& parameters, const SliceFit* fit,
                    UnixNanos time);

// The price of the underlying itself; with parity, that of the nearest expiry to have one.
double price_of(const Series& series);

// By the feed that prices the series, once one has: feeds need not share a clock.
inline UnixNanos feed_time(const Core& core, const Series& series) {
  const Tape* tape = series.tape;
  if (tape != nullptr && tape->latest.event != 0) return core.sources[tape->source].now;
  return series.quoted.event != 0 ? core.sources[series.quote_source].now : core.now;
}

// Whether `keep_expired` has run out.
inline bool has_ended(const Core& core, const Slice& slice) {
  const UnixNanos now = feed_time(core, *slice.series);
  return now > slice.expiry && now - slice.expiry > slice.series->chain->spec->keep_expired;
}

inline Stamp chain_stamp(const Slice& slice) { return merged(slice.series->ticked, slice.priced); }
inline Stamp surface_stamp(const Slice& slice) { return merged(chain_stamp(slice), slice.quoted); }

}  // namespace strikeflow::core
