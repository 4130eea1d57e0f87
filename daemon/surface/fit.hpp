// From the quotes on one underlying to a forward and a smile for each expiry.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "strikeflow/pricing.hpp"

namespace strikeflow::surface {

struct Quote {
  Right right;
  Style style;
  double strike;
  double bid, ask;    // NaN for a missing side
  double underlying;  // in force when the quote came; NaN if the problem has none
  double years;       // to expiry, when the quote came
};

struct Component {
  double weight;
  double forward;    // against the smile's: a ratio, or a difference under bachelier
  double total_vol;  // vol times the root of the years
};

// The distribution of the underlying at expiry, as a mixture. Journals hold it.
struct Smile {
  double forward = 0;
  double years = 0;
  std::vector<Component> components;  // none if only the forward was fitted
};

struct ExpiryFit {
  double underlying = 0;  // the problem's, or from parity
  double yield = 0;       // the problem's, or from parity; the rate, on a future
  Smile smile;
  std::uint32_t quotes = 0;
  std::uint32_t inside = 0;
  double rmse = 0;  // of the fitted vols against the mid vols; NaN without a smile
};

struct ExpiryQuotes {
  double years;  // above 0
  double rate;
  std::vector<Dividend> dividends;  // from the problem's time
  std::vector<Quote> quotes;        // by strike, the call first
};

struct Problem {
  Model model = Model::bsm;
  std::optional<double> underlying;    // none: take it from parity
  std::optional<double> yield;         // none: take it from parity, for each expiry
  bool fit_smiles = true;              // else forwards alone
  std::vector<ExpiryQuotes> expiries;  // nearest first
};

// A result for each expiry; none where the quotes are too few. The same bits on every machine.
std::vector<std::optional<ExpiryFit>> fit(const Problem& problem, Pricer& pricer);

// The vol to price each strike with: finite for any valid strike, and the same bits on every
// machine, whatever else is in `strikes`.
void smile_vols(const Smile& smile, Model model, std::span<const double> strikes,
                std::span<double> vols);

}  // namespace strikeflow::surface
