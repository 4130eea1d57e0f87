#include "daemon/engine/fit_job.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "daemon/core/listing.hpp"
#include "daemon/core/slice_state.hpp"
#include "daemon/engine/dividends.hpp"

namespace strikeflow::engine {

void FitJob::take(core::Series& series) {
  const core::Chain& chain = *series.chain;
  parameters_ = chain.parameters;
  underlying_ = chain.by_parity() ? std::nullopt : std::optional{series.underlying.price};
  last_quote_ = series.quoted;
  expiries_.clear();
  quotes_.clear();
  if (!chain.is_fitted()) return;
  for (const auto& slice : series.slices) {
    // With parity only a fit moves the time, so even a series that has expired needs one.
    const bool is_live = slice->expiry > std::max(last_quote_.ts, series.underlying.time);
    if (!is_live && !(chain.by_parity() && slice == series.slices.back())) continue;
    expiries_.push_back({core::listing_of(*slice), slice->fit, slice->americans > 0, quotes_.size(),
                         slice->quotes.size()});
    quotes_.insert(quotes_.end(), slice->quotes.begin(), slice->quotes.end());
  }
}

surface::ExpiryQuotes FitJob::quotes_of(const Expiry& expiry, UnixNanos& last_quote) const {
  const core::Listing& listing = *expiry.listing;
  const UnixNanos now = last_quote_.ts;
  surface::ExpiryQuotes result{
      .years = years_between(now, listing.expiry),
      .rate = core::slice_rate(*parameters_, expiry.has_americans, now, listing.expiry)};
  append_dividends(*parameters_, now, listing.expiry, result.dividends);
  if (expiry.last) result.last = expiry.last->values;

  const std::size_t paid = core::dividends_paid(*parameters_, now);
  for (std::size_t row = 0; row < expiry.quote_count; ++row) {
    const core::Quote& quote = quotes_[expiry.first_quote + row];
    if (quote.standing != core::Standing::current) continue;
    if (std::isnan(quote.bid) && std::isnan(quote.ask)) continue;
    if (underlying_ && std::isnan(quote.underlying)) continue;
    // From before an ex-date, it is the price of another claim.
    if (core::dividends_paid(*parameters_, quote.ts) != paid) continue;
    result.quotes.push_back({.right = listing.right[row],
                             .style = listing.style[row],
                             .strike = listing.strike[row],
                             .bid = quote.bid,
                             .ask = quote.ask,
                             .underlying = underlying_ ? quote.underlying : core::kMissing,
                             .years = years_between(quote.ts, listing.expiry)});
    last_quote = std::max(last_quote, quote.ts);
  }
  return result;
}

std::optional<core::Fit> FitJob::run(Pricers& pricers) const {
  if (expiries_.empty()) return std::nullopt;
  const core::Listing& first = *expiries_.front().listing;
  core::Fit fit{.chain = first.chain, .symbol = first.symbol, .last_quote = last_quote_};
  if (first.expiry <= last_quote_.ts) return fit;

  surface::Problem problem{.model = first.model,
                           .underlying = underlying_,
                           .yield = parameters_->yield,
                           .fit_smiles = parameters_->vol_from_surface};
  std::vector<UnixNanos> last_quotes(expiries_.size(), kNoTime);
  for (std::size_t index = 0; index < expiries_.size(); ++index) {
    problem.expiries.push_back(quotes_of(expiries_[index], last_quotes[index]));
  }
  if (std::ranges::max(last_quotes) == kNoTime) return std::nullopt;

  auto results = surface::fit(problem, pricers.at(first.accuracy));
  for (std::size_t index = 0; index < results.size(); ++index) {
    std::optional<surface::ExpiryFit>& result = results[index];
    if (!result) continue;
    const Expiry& expiry = expiries_[index];
    const bool loses_smile = problem.fit_smiles && result->smile.values.empty() && expiry.last &&
                             !expiry.last->values.smile.values.empty();
    if (loses_smile) continue;
    const UnixNanos ts = result->kept && expiry.last ? expiry.last->ts : last_quotes[index];
    fit.slices.push_back(std::make_shared<const core::SliceFit>(
        core::SliceFit{expiry.listing->expiry, ts, std::move(*result)}));
  }
  if (fit.slices.empty() && underlying_) return std::nullopt;
  return fit;
}

bool FitJob::still_holds(const core::Core& core, const core::Fit& fit) const {
  const core::Series* series = core::find_series(core, fit.chain, fit.symbol);
  return series != nullptr && series->chain->parameters == parameters_;
}

}  // namespace strikeflow::engine
