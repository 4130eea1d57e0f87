// The steps of a fit: forwards, bands, smiles in order, and last the smiles that are kept.
#include "daemon/surface/fit.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <tuple>

#include "daemon/surface/axis.hpp"
#include "daemon/surface/bands.hpp"
#include "daemon/surface/calendar.hpp"
#include "daemon/surface/carry.hpp"
#include "daemon/surface/kept_smile.hpp"
#include "daemon/surface/parity.hpp"
#include "daemon/surface/spline.hpp"

namespace strikeflow::surface {
namespace {

using Fits = std::vector<std::optional<ExpiryFit>>;

// As a share of the price at the money: a kept smile that crosses by less stays as it is.
constexpr double kNegligibleMove = 1e-9;

std::vector<Quote> usable_quotes(const ExpiryQuotes& expiry, Model model) {
  std::vector<Quote> quotes;
  std::ranges::copy_if(expiry.quotes, std::back_inserter(quotes),
                       [model](const Quote& quote) { return is_usable(quote, model); });
  const auto place = [](const Quote& quote) { return std::tuple{quote.strike, quote.right}; };
  if (!std::ranges::is_sorted(quotes, {}, place)) std::ranges::stable_sort(quotes, {}, place);
  return quotes;
}

// What the problem gives, with 0 for what it leaves to parity.
Carry given_carry(const Problem& problem, const ExpiryQuotes& expiry) {
  const bool on_spot = problem.model == Model::bsm;
  return {.model = problem.model,
          .underlying = problem.underlying.value_or(0),
          .years = expiry.years,
          .rate = expiry.rate,
          .yield = on_spot ? problem.yield.value_or(0) : expiry.rate,
          .dividends = on_spot ? expiry.dividends : std::span<const Dividend>{},
          .follows_quotes = problem.underlying.has_value()};
}

// Parity cannot tell a spot from a yield. With neither given, the nearest expiry that has a
// forward sets `spot`, at a yield of 0, and the others get their yields from that.
std::optional<ParityFit> find_carry(const Problem& problem, const ExpiryQuotes& expiry,
                                    std::span<const Quote> quotes, std::optional<double>& spot,
                                    Pricer& pricer) {
  Carry carry = given_carry(problem, expiry);
  const bool needs_yield = problem.model == Model::bsm && !problem.yield;
  if (needs_yield && spot) {
    carry.underlying = *spot;
    return fit_parity(carry, Unknown::yield, quotes, pricer);
  }
  if (problem.underlying) return ParityFit{carry};
  const std::optional<ParityFit> found = fit_parity(carry, Unknown::underlying, quotes, pricer);
  if (found) spot = found->carry.underlying;
  return found;
}

// The carry that the last fit has come to by now.
Carry kept_carry(const Problem& problem, const ExpiryQuotes& expiry) {
  Carry carry = given_carry(problem, expiry);
  if (!problem.underlying) carry.underlying = expiry.last->underlying;
  if (problem.model == Model::bsm && !problem.yield) carry.yield = expiry.last->yield;
  return carry;
}

bool has_smile_to_keep(const Problem& problem, const ExpiryQuotes& expiry) {
  return expiry.last && !expiry.last->smile.values.empty() && kept_carry(problem, expiry).valid();
}

// Knots close enough for the narrowest smile, and reaching past the widest one and every bid.
class KnotPlan {
 public:
  void include_smile(double total_vol) {
    narrowest_ = std::min(narrowest_, total_vol);
    widest_ = std::max(widest_, total_vol);
  }

  void include_bands(std::span<const Band> bands) {
    include_smile(typical_total_vol(bands));
    for (const Band& band : bands) {
      if (band.low > 0) farthest_bid_ = std::max(farthest_bid_, std::abs(band.distance));
    }
  }

  [[nodiscard]] Spline spline(Axis axis) const {
    double reach = std::clamp(2 * farthest_bid_, 40 * widest_, 1000 * widest_);
    reach = axis.lognormal() ? std::clamp(reach, 1e-4, 12.0) : reach;
    const double width = std::clamp(narrowest_, 1e-5 * reach, reach / 25);
    return {axis, width, Spline::size_to_reach(width, reach)};
  }

 private:
  double narrowest_ = INFINITY, widest_ = 0, farthest_bid_ = 0;
};

void score(ExpiryFit& fit, const Spline& spline, std::span<const Band> bands) {
  double squares = 0;
  double mids = 0;
  fit.quotes = static_cast<std::uint32_t>(bands.size());
  fit.inside = 0;
  for (const Band& band : bands) {
    const double value = spline.value_at(band.moneyness).apply(fit.smile.values);
    if (band.low <= value && value <= band.high) ++fit.inside;
    if (!band.two_sided()) continue;
    const double miss = spline.axis().total_vol(band.moneyness, value) - band.total_vol;
    squares += miss * miss;
    ++mids;
  }
  fit.rmse = std::sqrt(squares / (mids * fit.smile.years));
}

// Fresh quotes win over an old fit: each kept smile is confined between its neighbours.
void confine_kept(const Problem& problem, const Spline& shared, Fits& fits) {
  std::vector<double> floor;
  for (std::size_t i = 0; i < fits.size(); ++i) {
    const ExpiryQuotes& expiry = problem.expiries[i];
    if (fits[i]) {
      floor = fits[i]->smile.values;
      continue;
    }
    if (!has_smile_to_keep(problem, expiry)) continue;
    const Carry carry = kept_carry(problem, expiry);
    const auto next = std::find_if(fits.begin() + static_cast<std::ptrdiff_t>(i), fits.end(),
                                   [](const auto& fit) { return fit.has_value(); });
    const auto ceiling = next == fits.end() ? std::span<const double>{} : (*next)->smile.values;
    Smile smile = carried_to_now(expiry.last->smile, carry, shared);
    const double negligible = kNegligibleMove * smile.values[shared.size() / 2];
    const bool moved = confine(shared, smile.values, floor, ceiling) > negligible;
    floor = smile.values;
    if (!moved) continue;
    fits[i] = expiry.last;
    fits[i]->underlying = carry.underlying;
    fits[i]->yield = carry.yield;
    fits[i]->smile = std::move(smile);
    fits[i]->kept = true;
  }
}

// There is a list of bands for each fit that is there.
void fit_smiles(const Problem& problem, std::span<const std::vector<Band>> bands, Fits& fits) {
  KnotPlan plan;
  for (const std::vector<Band>& of_expiry : bands) plan.include_bands(of_expiry);
  for (std::size_t i = 0; i < fits.size(); ++i) {
    const ExpiryQuotes& expiry = problem.expiries[i];
    if (fits[i] || !has_smile_to_keep(problem, expiry)) continue;
    const Smile& last = expiry.last->smile;
    double vol = 0;
    smile_vols(last, problem.model, {&last.forward, 1}, {&vol, 1});
    plan.include_smile(vol * std::sqrt(expiry.years));
  }
  const Spline shared = plan.spline(Axis{problem.model});

  std::vector<std::vector<double>> values = fit_in_order(shared, bands);
  std::size_t next = 0;
  for (std::optional<ExpiryFit>& fit : fits) {
    if (!fit) continue;
    fit->smile.width = shared.width();
    fit->smile.values = std::move(values[next]);
    score(*fit, shared, bands[next++]);
  }
  confine_kept(problem, shared, fits);
}

}  // namespace

std::vector<std::optional<ExpiryFit>> fit(const Problem& problem, Pricer& pricer) {
  Fits fits;
  std::vector<std::vector<Band>> bands;
  std::optional<double> spot = problem.underlying;
  for (const ExpiryQuotes& expiry : problem.expiries) {
    fits.emplace_back();
    const std::vector<Quote> quotes = usable_quotes(expiry, problem.model);
    std::optional<ParityFit> parity = find_carry(problem, expiry, quotes, spot, pricer);
    if (!parity && problem.fit_smiles && problem.underlying && expiry.last) {
      // No call meets a put just now, but the smile can still follow its quotes at the last yield.
      parity = ParityFit{kept_carry(problem, expiry)};
    }
    if (!parity || !parity->carry.valid()) continue;
    const Carry& carry = parity->carry;
    if (problem.fit_smiles) {
      std::vector<Band> of_expiry = make_bands(carry, quotes, pricer);
      if (!enough_for_a_smile(of_expiry)) continue;
      bands.push_back(std::move(of_expiry));
    }
    fits.back() = {.underlying = carry.underlying,
                   .yield = carry.yield,
                   .smile = {.forward = carry.forward(), .years = carry.years},
                   .quotes = parity->quotes,
                   .inside = parity->inside,
                   .rmse = NAN};
  }
  if (!bands.empty()) fit_smiles(problem, bands, fits);
  return fits;
}

}  // namespace strikeflow::surface
