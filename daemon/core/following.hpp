// How a series follows its underlying and its quotes.
#pragma once

#include "daemon/core/core.hpp"

namespace strikeflow::core {

// Finds the series' tape and view. Nothing about its price changes.
void attach(Core& core, Series& series);
void detach(Series& series);

// Starts from the latest that its tape has seen.
void catch_up(Series& series);

void follow(Core& core, Series& series, const Print& print);

// Moves the series' time, and settles the slices that reach their expiry.
void advance(Series& series, UnixNanos time);

// After slices have come or gone.
void count_expired(Series& series);

// The underlying price that is in force for the slice.
double underlying_of(const Slice& slice);

// Quotes that came while no price was in force take the first one after.
void price_early_quotes(Slice& slice);

void take_quote(Core& core, const Instrument& contract, const Quote& quote);

inline void touch_series(Core& core, Series& series, const Stamp& stamp) {
  series.ticked.merge(stamp);
  series.priced.merge(stamp);
  core.touched.touch(series, stamp.event);
}

inline void touch_slice(Core& core, Slice& slice, const Stamp& stamp) {
  slice.priced.merge(stamp);
  slice.series->priced.merge(stamp);
  core.touched.touch(*slice.series, stamp.event);
}

}  // namespace strikeflow::core
