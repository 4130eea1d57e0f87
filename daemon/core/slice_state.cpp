#include "daemon/core/slice_state.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <iterator>

namespace strikeflow::core {

double zero_rate(const RateCurve& curve, UnixNanos now, UnixNanos expiry) {
  const auto after = std::ranges::lower_bound(curve, expiry, {}, &DatedValue::time);
  if (after == curve.end()) return curve.back().value;
  if (after == curve.begin() || after->time == expiry) return after->value;
  const DatedValue& before = *std::prev(after);
  if (before.time <= now) return after->value;

  const double near = years_between(now, before.time);
  const double far = years_between(now, after->time);
  const double years = years_between(now, expiry);
  const double share = (years - near) / (far - near);
  return ((1 - share) * before.value * near + share * after->value * far) / years;
}

double slice_rate(const ChainParameters& parameters, bool has_americans, UnixNanos now,
                  UnixNanos expiry) {
  if (parameters.rate.size() == 1) return parameters.rate.front().value;
  if (now == kNoTime) return kMissing;
  const bool is_cached = has_americans || !parameters.dividends.empty();
  return zero_rate(parameters.rate, is_cached ? std::chrono::floor<std::chrono::minutes>(now) : now,
                   expiry);
}

std::size_t dividends_paid(const ChainParameters& parameters, UnixNanos now) {
  const auto next = std::ranges::upper_bound(parameters.dividends, now, {}, &DatedValue::time);
  return static_cast<std::size_t>(next - parameters.dividends.begin());
}

TopicStatus status_of(const Series& series) {
  const Tape* tape = series.tape;
  if (std::isnan(price_of(series))) return TopicStatus::waiting;
  if (tape != nullptr && tape->halted) return TopicStatus::halted;
  if ((tape != nullptr && tape->stale) || (series.quotes_silent && series.chain->is_fitted())) {
    return TopicStatus::stale;
  }
  return series.underlying.held ? TopicStatus::held : TopicStatus::ok;
}

SliceState state_of(const Slice& slice) {
  const Series& series = *slice.series;
  return state_of(slice, *series.chain->parameters, slice.fit.get(), series.underlying.time);
}

SliceState state_of(const Slice& slice, const ChainParameters& parameters, const SliceFit* fit,
                    UnixNanos time) {
  const Series& series = *slice.series;
  const bool by_parity = series.chain->by_parity();
  const bool on_spot = series.chain->spec->model == Model::bsm;
  SliceState state{.time = time, .dividends_paid = dividends_paid(parameters, time)};
  kernels::MarketPoint& point = state.point;
  point.rate = slice_rate(parameters, slice.americans > 0, time, slice.expiry);
  point.yield = on_spot ? parameters.yield.value_or(fit != nullptr ? fit->values.yield : 0) : 0;
  if (!by_parity) {
    point.underlying = series.underlying.price;
  } else if (time >= slice.expiry && !std::isnan(slice.settlement)) {
    point.underlying = slice.settlement;
  } else if (fit != nullptr) {
    point.underlying = fit->values.underlying;
  }
  if (std::isnan(point.underlying)) return state;

  point.years = years_between(time, slice.expiry);
  state.expired = time >= slice.expiry;
  state.settlement = state.expired ? slice.settlement : kMissing;
  // Under a surface the options say so themselves, with no_vol.
  const bool lacks_yield =
      on_spot && !parameters.yield && fit == nullptr && !parameters.vol_from_surface;
  if (lacks_yield && !state.expired) return state;

  state.status = status_of(series);
  if (by_parity && state.status == TopicStatus::waiting) state.status = TopicStatus::ok;
  const bool left_behind = by_parity && (slice.fit_event != series.fit_event || fit->values.kept);
  if (state.status == TopicStatus::ok && left_behind && !state.expired) {
    state.status = TopicStatus::held;
  }
  return state;
}

double price_of(const Series& series) {
  if (!series.chain->by_parity()) return series.underlying.price;
  for (std::size_t index = series.expired; index < series.slices.size(); ++index) {
    if (const auto& fit = series.slices[index]->fit) return fit->values.underlying;
  }
  return kMissing;
}

}  // namespace strikeflow::core
