// A lane holds consecutive options, of any mix of models.
#include <algorithm>
#include <array>

#include "kernels/cpu/european.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/european_simd.cpp"
#include "kernels/lanes/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace strikeflow::kernels::HWY_NAMESPACE {
namespace {

template <class Real>
using Column = std::array<NumberOf<Real>, kLaneCount<Real>>;

template <class Real>
STRIKEFLOW_INLINE Column<Real> column_of(const Real& lanes) {
  Column<Real> column;  // NOLINT(*-member-init)
  store(canonical(lanes), column.data());
  return column;
}

template <class Real>
struct OptionLanes {
  Horizon<Real> horizon;
  Real sign, underlying, strike, vol;
  MaskOf<Real> on_spot, normal;
};

// Lanes past the last option repeat it.
template <class Real>
OptionLanes<Real> lanes_of(std::span<const Option> options) {
  using Number = NumberOf<Real>;
  Column<Real> models, rights, underlyings, strikes, years, rates, yields, vols;  // NOLINT
  for (std::size_t lane = 0; lane < kLaneCount<Real>; ++lane) {
    const Option& option = options[std::min(lane, options.size() - 1)];
    models[lane] = static_cast<Number>(option.model);
    rights[lane] = static_cast<Number>(option.right);
    underlyings[lane] = static_cast<Number>(option.underlying);
    strikes[lane] = static_cast<Number>(option.strike);
    years[lane] = static_cast<Number>(option.years);
    rates[lane] = static_cast<Number>(option.rate);
    yields[lane] = static_cast<Number>(option.yield);
    vols[lane] = static_cast<Number>(option.vol);
  }
  const Real model = load<Real>(models.data());
  const Real rate = load<Real>(rates.data());
  const auto on_spot = model == Real(static_cast<Number>(Model::bsm));
  const auto call = load<Real>(rights.data()) == Real(static_cast<Number>(Right::call));
  return {.horizon = horizon_of(load<Real>(years.data()), rate,
                                select(on_spot, load<Real>(yields.data()), rate)),
          .sign = select(call, Real(1), Real(-1)),
          .underlying = load<Real>(underlyings.data()),
          .strike = load<Real>(strikes.data()),
          .vol = load<Real>(vols.data()),
          .on_spot = on_spot,
          .normal = model == Real(static_cast<Number>(Model::bachelier))};
}

// Calls `write(index, columns, lane)` for each option, last with what `keep` takes of the figures
// of its own model.
template <class Real, class Keep, class Write>
STRIKEFLOW_INLINE void for_each_figures(std::span<const Option> options, const Keep& keep,
                                        const Write& write) {
  for (std::size_t first = 0; first < options.size(); first += kLaneCount<Real>) {
    const std::size_t end = std::min(options.size(), first + kLaneCount<Real>);
    const OptionLanes<Real> lanes = lanes_of<Real>(options.subspan(first, end - first));
    if (!all(lanes.normal)) {
      const auto columns = keep(black_figures(lanes.horizon, lanes.sign, lanes.underlying,
                                              lanes.strike, lanes.vol, lanes.on_spot));
      for (std::size_t index = first; index < end; ++index) write(index, columns, index - first);
    }
    if (any(lanes.normal)) {
      const auto columns = keep(
          bachelier_figures(lanes.horizon, lanes.sign, lanes.underlying, lanes.strike, lanes.vol));
      for (std::size_t index = first; index < end; ++index) {
        if (options[index].model == Model::bachelier) write(index, columns, index - first);
      }
    }
  }
}

template <class Real>
void price_europeans_in(std::span<const Option> options, std::span<double> prices) {
  for_each_figures<Real>(
      options, [](const Figures<Real>& figures) { return column_of(figures.price); },
      [&](std::size_t index, const Column<Real>& column, std::size_t lane) {
        prices[index] = column[lane];
      });
}

template <class Real>
void value_europeans_in(std::span<const Option> options, std::span<Valuation> valuations) {
  using Columns = Figures<Column<Real>>;
  for_each_figures<Real>(
      options,
      [](const Figures<Real>& f) {
        return Columns{column_of(f.price), column_of(f.delta), column_of(f.gamma),
                       column_of(f.vega),  column_of(f.theta), column_of(f.rho),
                       column_of(f.vanna), column_of(f.volga), column_of(f.charm)};
      },
      [&](std::size_t index, const Columns& c, std::size_t lane) {
        valuations[index] = {c.price[lane], c.delta[lane],  c.gamma[lane], c.vega[lane],
                             c.theta[lane], c.rho[lane],    c.vanna[lane], c.volga[lane],
                             c.charm[lane], PriceStatus::ok};
      });
}

void price_europeans(std::span<const Option> options, std::span<double> prices,
                     Precision precision) {
  if (precision == Precision::f64) return price_europeans_in<Lanes<double>>(options, prices);
  price_europeans_in<Lanes<float, 2>>(options, prices);
}

void value_europeans(std::span<const Option> options, std::span<Valuation> valuations,
                     Precision precision) {
  if (precision == Precision::f64) return value_europeans_in<Lanes<double>>(options, valuations);
  value_europeans_in<Lanes<float, 2>>(options, valuations);
}

void imply_europeans(std::span<const Option> options, std::span<const double> prices,
                     std::span<ImpliedVol> vols) {
  using Real = Lanes<double>;
  for (std::size_t first = 0; first < options.size(); first += kLaneCount<Real>) {
    const std::size_t count = std::min(options.size() - first, kLaneCount<Real>);
    const OptionLanes<Real> lanes = lanes_of<Real>(options.subspan(first, count));
    const Real price = load<Real>(&prices[first], count);
    Implied<Real> implied{0.0, 0.0};
    if (!all(lanes.normal)) {
      // A NaN price keeps the other model's lanes out of the iteration.
      implied = black_implied_vol(lanes.horizon, lanes.sign, lanes.underlying, lanes.strike,
                                  select(lanes.normal, Real(kNaN), price));
    }
    if (any(lanes.normal)) {
      const Implied<Real> normal =
          bachelier_implied_vol(lanes.horizon, lanes.sign, lanes.underlying, lanes.strike, price);
      implied = {select(lanes.normal, normal.vol, implied.vol),
                 select(lanes.normal, normal.status, implied.status)};
    }
    const Column<Real> vol = column_of(implied.vol);
    const Column<Real> status = column_of(implied.status);
    for (std::size_t lane = 0; lane < count; ++lane) {
      vols[first + lane] = implied_vol_of({vol[lane], status[lane]});
    }
  }
}

}  // namespace
}  // namespace strikeflow::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace strikeflow::kernels {

HWY_EXPORT(price_europeans);
HWY_EXPORT(value_europeans);
HWY_EXPORT(imply_europeans);

void cpu::european_prices(std::span<const Option> options, std::span<double> prices,
                          Precision precision) {
  HWY_DYNAMIC_DISPATCH(price_europeans)(options, prices, precision);
}

void cpu::european_valuations(std::span<const Option> options, std::span<Valuation> valuations,
                              Precision precision) {
  HWY_DYNAMIC_DISPATCH(value_europeans)(options, valuations, precision);
}

void cpu::european_vols(std::span<const Option> options, std::span<const double> prices,
                        std::span<ImpliedVol> vols) {
  HWY_DYNAMIC_DISPATCH(imply_europeans)(options, prices, vols);
}

}  // namespace strikeflow::kernels
#endif
