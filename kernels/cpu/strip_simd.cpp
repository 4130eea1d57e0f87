// A strip's closed forms, with its options side by side in lanes.
#include "kernels/cpu/strip.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/strip_simd.cpp"
#include "kernels/lanes/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace strikeflow::kernels::HWY_NAMESPACE {
namespace {

#include "kernels/formulas/strip.inl"

// Prices whole lanes from `first` on, and returns where they end.
template <class Real>
std::size_t price_lanes(const StripMarket& market, TermColumns terms, FigureColumns figures,
                        std::size_t first) {
  for (; first + kLaneCount<Real> <= terms.stride; first += kLaneCount<Real>) {
    store_figures(
        closed_form_figures(market, load<Real>(terms.sign() + first),
                            load<Real>(terms.strike() + first), load<Real>(terms.vol() + first)),
        figures, first);
  }
  return first;
}

// The columns are padded to whole vectors.
void price_closed_forms(Model model, const MarketPoint& point, TermColumns terms,
                        FigureColumns figures) {
  const StripMarket market = market_of(model, point);
  const std::size_t rest = price_lanes<Lanes<double>>(market, terms, figures, 0);
  price_lanes<Lanes<double, 1>>(market, terms, figures, rest);
}

}  // namespace
}  // namespace strikeflow::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace strikeflow::kernels {

HWY_EXPORT(price_closed_forms);

void cpu::HostStrip::price(const MarketPoint& point, FigureColumns figures) const {
  HWY_DYNAMIC_DISPATCH(price_closed_forms)(model_, point, {terms_.data(), figures.stride}, figures);
}

}  // namespace strikeflow::kernels
#endif
