#include "daemon/core/following.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "daemon/core/fits.hpp"
#include "daemon/core/listing.hpp"
#include "daemon/core/views.hpp"

namespace strikeflow::core {
namespace {

// The first venue's book goes by the plain symbol, but a chain may name it with its venue.
Tape& tape_named(Core& core, std::string_view symbol) {
  const Instrument* plain = core.directory.find(without_venue(symbol));
  if (plain != nullptr && plain->tape && plain->tape->venue != 0 &&
      venue_symbol(plain->symbol, plain->tape->venue) == symbol) {
    return *plain->tape;
  }
  return core.directory.ensure(symbol).ensure_tape();
}

// NaN if the series cannot be priced from it.
double price_in(const Print& print, const Series& series) {
  if (!std::isnan(print.index)) return print.index;
  const Top& top = print.top;
  if (series.view == nullptr || !series.bounds.admit(top)) return kMissing;
  if (series.chain->spec->price_from == PriceSource::microprice) {
    return (top.bid * top.ask_size + top.ask * top.bid_size) / (top.bid_size + top.ask_size);
  }
  return (top.bid + top.ask) / 2;
}

void take_print(Series& series, const Print& print) {
  advance(series, print.ts);
  const double price = price_in(print, series);
  series.underlying.held = !std::isfinite(price);
  if (series.underlying.held) return;
  series.underlying.price = price;
  series.underlying.from = print;
  series.underlying.outdated = false;
}

double underlying_for_quotes(const Slice& slice) {
  return slice.series->underlying.outdated ? kMissing : underlying_of(slice);
}

// Close to its end an expiry often has too few quotes for a fit. Where parity gives a spot, and not
// each expiry's own forward, the later ones have a newer price.
double last_price(const Series& series, const Slice& expiring) {
  if (!series.chain->by_parity() || series.chain->spec->model != Model::bsm) {
    return underlying_of(expiring);
  }
  const auto fitted_at = [](const auto& slice) {
    return slice->fit && !slice->fit->values.kept ? slice->fit_event : 0;
  };
  const auto live = std::span{series.slices}.subspan(series.expired);
  return underlying_of(**std::ranges::max_element(live, {}, fitted_at));
}

}  // namespace

void attach(Core& core, Series& series) {
  detach(series);
  if (series.chain->by_parity()) return;
  series.tape = &tape_named(core, series.symbol);
  series.tape->followers.push_back(&series);

  const std::string& wanted = series.chain->spec->view;
  const auto view = std::ranges::find_if(core.market->views, [&](const ViewSpec& candidate) {
    return (wanted.empty() || candidate.name == wanted) && covers(candidate, series.symbol);
  });
  series.view = view == core.market->views.end() ? nullptr : &*view;
  series.bounds = series.view != nullptr ? bounds_of(*series.view) : Bounds{};
  series.bounds.skip_crossed = true;
}

void detach(Series& series) {
  if (series.tape != nullptr) std::erase(series.tape->followers, &series);
  series.tape = nullptr;
}

void catch_up(Series& series) {
  if (series.tape == nullptr) return;
  for (const Print& print : {series.tape->usable, series.tape->latest}) {
    if (print.event != 0) take_print(series, print);
  }
  series.underlying.outdated = series.tape->stale;
  series.ticked.merge(series.tape->stamp);
  series.priced.merge(series.tape->stamp);
}

void follow(Core& core, Series& series, const Print& print) {
  const bool was_waiting = std::isnan(series.underlying.price) || series.underlying.outdated;
  take_print(series, print);
  touch_series(core, series, {print.event, print.event, print.ts});
  if (was_waiting && !series.underlying.held) [[unlikely]] {
    for (const auto& slice : series.slices) price_early_quotes(*slice);
    schedule_fit(core, series, print.ts);
  }
}

void advance(Series& series, UnixNanos time) {
  const auto& slices = series.slices;
  for (; series.expired < slices.size() && slices[series.expired]->expiry <= time;
       ++series.expired) {
    // A late record can bring a slice back to life, after the price has moved on.
    Slice& slice = *slices[series.expired];
    if (series.underlying.from.ts < slice.expiry) slice.settlement = last_price(series, slice);
  }
  // One record with a wild time must not end a chain for good.
  while (series.expired > 0 && slices[series.expired - 1]->expiry > time) --series.expired;
  series.underlying.time = time;
}

void count_expired(Series& series) {
  const auto live = std::ranges::partition_point(
      series.slices, [&](const auto& slice) { return slice->expiry <= series.underlying.time; });
  series.expired = static_cast<std::size_t>(live - series.slices.begin());
}

double underlying_of(const Slice& slice) {
  if (!slice.series->chain->by_parity()) return slice.series->underlying.price;
  return slice.fit ? slice.fit->values.underlying : kMissing;
}

void price_early_quotes(Slice& slice) {
  const double price = underlying_for_quotes(slice);
  for (Quote& quote : slice.quotes) {
    if (quote.ts != kNoTime && std::isnan(quote.underlying)) quote.underlying = price;
  }
}

void take_quote(Core& core, const Instrument& contract, const Quote& quote) {
  const Stamp stamp{core.event, core.event, quote.ts};
  for (const Seat& seat : contract.seats) {
    Slice& slice = *seat.slice;
    Series& series = *slice.series;
    slice.quotes.resize(slice.contracts.size());
    Quote& kept = slice.quotes[row_of(seat, contract)];
    kept = quote;
    kept.underlying = underlying_for_quotes(slice);
    if (series.underlying.held && !std::isnan(kept.underlying)) kept.standing = Standing::held;

    slice.quoted = series.quoted = stamp;
    series.quote_source = quote.source;
    hear_quotes_feed(core, series);
    core.touched.touch(series, core.event);
    schedule_fit(core, series, quote.ts);
  }
}

}  // namespace strikeflow::core
