// The closed forms of a strip's options at one tick.

// What the options of one job share.
struct StripMarket {
  Model model;
  double underlying;
  Horizon<double> horizon;
};

STRIKEFLOW_INLINE bool can_price_at(Model model, const MarketPoint& point) {
  return abs(point.underlying) < kInfinity && (point.underlying > 0 || model == Model::bachelier) &&
         point.years > 0 && point.years < kInfinity && abs(point.rate) < kInfinity &&
         abs(yield_of(model, point.rate, point.yield)) < kInfinity;
}

// A point that cannot be priced at gets NaN years, which reach every figure.
STRIKEFLOW_INLINE StripMarket market_of(Model model, const MarketPoint& point) {
  const double years = can_price_at(model, point) ? point.years : kNaN;
  return {model, point.underlying,
          horizon_of(years, point.rate, yield_of(model, point.rate, point.yield))};
}

template <class Real>
STRIKEFLOW_INLINE Figures<Real> closed_form_figures(const StripMarket& market, const Real& sign,
                                                    const Real& strike, const Real& vol) {
  const Horizon<Real> horizon = broadcast<Real>(market.horizon);
  const Real underlying(market.underlying);
  if (market.model == Model::bachelier) {
    return canonical(bachelier_figures(horizon, sign, underlying, strike, vol));
  }
  const auto on_spot = Real(market.model == Model::bsm ? 1 : 0) > Real(0);
  return canonical(black_figures(horizon, sign, underlying, strike, vol, on_spot));
}

template <class Real>
STRIKEFLOW_INLINE void store_figures(const Figures<Real>& figures, FigureColumns columns,
                                     std::size_t first) {
  store(figures.price, columns.column(0) + first);
  store(figures.delta, columns.column(1) + first);
  store(figures.gamma, columns.column(2) + first);
  store(figures.vega, columns.column(3) + first);
  store(figures.theta, columns.column(4) + first);
  store(figures.rho, columns.column(5) + first);
}
