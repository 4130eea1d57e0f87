// Prices a few American puts, and implies their vols back from the prices.
#include <cstdio>
#include <strikeflow/pricing.hpp>
#include <vector>

int main() {
  std::vector<strikeflow::Option> puts;
  for (const double strike : {90.0, 100.0, 110.0}) {
    puts.push_back({.style = strikeflow::Style::american,
                    .right = strikeflow::Right::put,
                    .underlying = 100,
                    .strike = strike,
                    .years = 1,
                    .rate = 0.05,
                    .vol = 0.2});
  }

  strikeflow::Pricer pricer;  // on the GPU, if one works
  std::vector<double> prices(puts.size());
  std::vector<strikeflow::Valuation> greeks(puts.size());
  std::vector<strikeflow::ImpliedVol> vols(puts.size());
  pricer.price(puts, prices);
  pricer.greeks(puts, greeks);
  pricer.implied_vol(puts, prices, vols);

  for (std::size_t at = 0; at < puts.size(); ++at) {
    std::printf("strike %3.0f  price %6.3f  delta %.3f  vol %.4f\n", puts[at].strike, prices[at],
                greeks[at].delta, vols[at].vol);
  }
}
