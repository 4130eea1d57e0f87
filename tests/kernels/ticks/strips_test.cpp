// A strip's figures are the bits of the batch pricer, on every back end.
#include <cmath>
#include <vector>

#include "kernels/scalar_math.hpp"
#include "tests/kernels/ticks/inputs.hpp"
#include "tests/kernels/ticks/tickers.hpp"

namespace strikeflow::kernels {
namespace {

TICKER_TEST("European strips of any size give the figures of the batch pricer") {
  TickInputs inputs{4};
  const auto results = ticker.make_results();
  for (const Model model : {Model::bsm, Model::black76, Model::bachelier}) {
    for (const std::size_t size : {1, 7, 8, 33, 256, 1001}) {
      const StripTerms terms = inputs.strip(model, size);
      const auto strip = ticker.prepare(terms, inputs.point());
      const MarketPoint point = inputs.point();
      ticker.batch().jobs.push_back({strip.get(), point});
      run_tick(ticker, results.get());
      for (std::size_t at = 0; at < size; ++at) {
        const StripOption& o = terms.options[at];
        const Valuation v =
            math::european_valuation({model, o.style, o.right, 0, point.underlying, o.strike,
                                      point.years, point.rate, point.yield, o.vol});
        REQUIRE(results->figures(0).price[at] == v.price);
        REQUIRE(results->figures(0).rho[at] == v.rho);
      }
    }
  }
}

}  // namespace
}  // namespace strikeflow::kernels
