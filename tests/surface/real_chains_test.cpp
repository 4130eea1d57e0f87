// Cboe's SPX chains.
#include <algorithm>
#include <random>

#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"
#include "tests/surface/surface_checks.hpp"

namespace strikeflow::surface {
namespace {

void check_real_chain(const Problem& problem, int quotes) {
  const FitList fits = fitted(problem);
  CHECK(std::ranges::all_of(fits, [](const auto& fit) { return fit.has_value(); }));
  const bench::InsideCount count = bench::count_inside(problem, fits, cpu_pricer());
  CHECK(count.quotes == quotes);
  CHECK(count.share() >= 0.99);
  check_no_arbitrage(fits);
}

TEST_CASE("The whole SPX chain of August 2023 is fitted inside its quotes", "[data]") {
  check_real_chain(bench::read_spx_2023(testing::real_data("data")), 8575);
}

TEST_CASE("The SPX chain of March 2026 is fitted inside its quotes at any likely rate", "[data]") {
  check_real_chain(
      bench::read_cboe_chain(testing::real_data("data/chains/cboe-spx-20260314.csv"),
                             *parse_time(GENERATE("2026-03-13T20:15:00Z", "2026-03-14T11:34:00Z")),
                             6632.1899, GENERATE(0.03, 0.04, 0.055)),
      954);
}

TEST_CASE("One wild quote in twenty does not move the fit of the SPX chain", "[data]") {
  const Problem clean = bench::read_spx_2023(testing::real_data("data"));
  Problem wild = clean;
  std::mt19937 random{GENERATE(1U, 2U)};
  for (ExpiryQuotes& expiry : wild.expiries) {
    for (Quote& quote : expiry.quotes) {
      if (random() % 20 == 0) scale_quote(quote, random() % 2 == 0 ? 3 : 0.3);
    }
  }
  const FitList fits = fitted(wild);
  CHECK(share_inside(clean, fits) >= 0.99);
  check_no_arbitrage(fits);
}

}  // namespace
}  // namespace strikeflow::surface
