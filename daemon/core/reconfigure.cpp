#include "daemon/core/reconfigure.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "daemon/core/definitions.hpp"
#include "daemon/core/fits.hpp"
#include "daemon/core/following.hpp"
#include "daemon/core/listing.hpp"
#include "daemon/core/views.hpp"
#include "daemon/support/errors.hpp"
#include "protocol/text.hpp"

namespace strikeflow::core {
namespace {

// Takes the item of this name out of `items`.
template <class Item>
std::unique_ptr<Item> extract(std::vector<std::unique_ptr<Item>>& items, std::string_view name) {
  const auto found = std::ranges::find_if(
      items, [&](const auto& item) { return item && item->spec->name == name; });
  return found == items.end() ? nullptr : std::move(*found);
}

void check_contracts(const Core& core, const Market& market) {
  std::uint64_t contracts = 0;
  for (const ChainSpec& chain : market.chains) {
    contracts += chain.contracts.size();
    if (chain.definitions.empty()) continue;
    for (const auto& [symbol, instrument] : core.directory.instruments()) {
      if (!instrument.definition || !wants(chain, *instrument.definition)) continue;
      if (const auto cause = obstacle(chain, symbol, *instrument.definition)) {
        throw UsageError{fmt::format("{}: {}", printable(symbol), *cause)};
      }
      ++contracts;
    }
  }
  if (contracts > market.limits.contracts) {
    throw UsageError{
        fmt::format("these chains would list more than {} contracts (limits.contracts)",
                    market.limits.contracts)};
  }
}

void list_chain(Core& core, Chain& chain) {
  std::map<std::pair<std::string_view, UnixNanos>, std::vector<Contract>> slices;
  for (const ContractSpec& spec : chain.spec->contracts) {
    slices[{spec.underlying, spec.expiry}].push_back(
        {.instrument = &core.directory.ensure(spec.symbol),
         .strike = spec.strike,
         .vol = spec.vol.value_or(kMissing),
         .multiplier = spec.multiplier,
         .right = spec.right,
         .style = spec.style});
  }
  if (!chain.spec->definitions.empty()) {
    for (auto& [symbol, instrument] : core.directory.instruments()) {
      if (!instrument.definition || !wants(*chain.spec, *instrument.definition)) continue;
      const Placement placement = place(*chain.spec, instrument);
      slices[{placement.underlying, placement.expiry}].push_back(placement.contract);
    }
  }
  for (auto& [key, contracts] : slices) {
    Slice& slice = ensure_slice(ensure_series(core, chain, key.first), key.second);
    list_contracts(core, slice, std::move(contracts));
  }
}

void unlist_chain(Core& core, const Chain& chain) {
  for (const auto& [symbol, series] : chain.series) {
    detach(*series);
    for (const auto& slice : series->slices) unseat(core, *slice);
  }
}

// A value that was set while running lasts until the file's value changes.
void inherit_parameters(Chain& chain, const Chain& old) {
  ParameterChange kept = unchanged_between(*old.spec, *chain.spec);
  kept.values = *old.parameters;
  chain.parameters = std::make_shared<const ChainParameters>(changed(chain.spec->parameters, kept));
  chain.set_events = {.rate = kept.sets_rate ? old.set_events.rate : 0,
                      .yield = kept.sets_yield ? old.set_events.yield : 0,
                      .dividends = kept.sets_dividends ? old.set_events.dividends : 0,
                      .vol = kept.sets_vol ? old.set_events.vol : 0};
}

void inherit_slice(Slice& slice, const Slice& old, bool keeps_fit) {
  slice.priced = old.priced;
  slice.quoted = old.quoted;
  slice.settlement = old.settlement;
  if (keeps_fit) {
    slice.fit = old.fit;
    slice.fit_event = old.fit_event;
  }
  if (old.quotes.empty()) return;
  slice.quotes.resize(slice.contracts.size());
  for (std::size_t row = 0; row < slice.contracts.size(); ++row) {
    if (const auto old_row = find_row(old, slice.contracts[row])) {
      slice.quotes[row] = old.quotes[*old_row];
    }
  }
  price_early_quotes(slice);
}

void inherit_series(Series& series, const Series& old) {
  const ChainSpec& is = *series.chain->spec;
  const ChainSpec& was = *old.chain->spec;
  if (is.price_from == was.price_from && series.bounds == old.bounds) {
    series.underlying = old.underlying;
    count_expired(series);
  }
  series.ticked.merge(old.ticked);
  series.priced.merge(old.priced);
  series.quoted = old.quoted;
  series.quote_source = old.quote_source;
  series.quotes_silent = old.quotes_silent;
  series.fit_event = old.fit_event;

  const bool keeps_fits = is.model == was.model && series.chain->is_fitted() &&
                          series.chain->by_parity() == old.chain->by_parity();
  for (const auto& slice : series.slices) {
    if (const Slice* old_slice = find_slice(old, slice->expiry)) {
      inherit_slice(*slice, *old_slice, keeps_fits);
    }
  }
}

std::unique_ptr<Chain> rebuild_chain(Core& core, const ChainSpec& spec, const Chain* old) {
  auto chain = std::make_unique<Chain>();
  chain->spec = &spec;
  chain->parameters = std::make_shared<const ChainParameters>(spec.parameters);
  if (old != nullptr) {
    unlist_chain(core, *old);
    inherit_parameters(*chain, *old);
  }
  list_chain(core, *chain);
  for (const auto& [symbol, series] : chain->series) {
    if (old != nullptr && old->series.contains(symbol)) {
      inherit_series(*series, *old->series.at(symbol));
    }
    touch_series(core, *series, {.event = core.event});
    schedule_fit(core, *series, series->quoted.ts);
  }
  return chain;
}

// Returns whether any chain came, went, changed or moved.
bool reconfigure_chains(Core& core) {
  std::vector<std::unique_ptr<Chain>> old_chains = std::exchange(core.chains, {});
  bool any_change = old_chains.size() != core.market->chains.size();
  for (const ChainSpec& spec : core.market->chains) {
    std::unique_ptr<Chain> chain = extract(old_chains, spec.name);
    if (chain && *chain->spec == spec) {
      any_change = any_change || chain->order != core.chains.size();
      chain->spec = &spec;
      for (const auto& [symbol, series] : chain->series) attach(core, *series);
    } else {
      any_change = true;
      core.unfitted.clear();  // It may hold series that are about to go.
      chain = rebuild_chain(core, spec, chain.get());
    }
    chain->order = core.chains.size();
    core.chains.push_back(std::move(chain));
  }
  for (const auto& gone : old_chains) {
    if (gone) unlist_chain(core, *gone);
  }
  reschedule_fits(core);
  return any_change;
}

// A position that was set while running lasts until the file's line for it changes.
void update_positions(Portfolio& portfolio, const PortfolioSpec& spec) {
  std::map<std::string_view, const PositionSpec*> in_old_file;
  if (portfolio.spec != nullptr) {
    for (const PositionSpec& old : portfolio.spec->positions) in_old_file[old.symbol] = &old;
  }
  for (const PositionSpec& position : spec.positions) {
    const auto old = in_old_file.extract(position.symbol);
    if (old.empty() || *old.mapped() != position) portfolio.positions[position.symbol] = position;
  }
  // Closed rather than erased, so that a topic which loses its last position says so.
  for (const auto& [symbol, gone] : in_old_file) portfolio.positions[gone->symbol].quantity = 0;
}

void reconfigure_portfolios(Core& core, bool chains_changed) {
  std::vector<std::unique_ptr<Portfolio>> old_portfolios = std::exchange(core.portfolios, {});
  for (const PortfolioSpec& spec : core.market->portfolios) {
    std::unique_ptr<Portfolio> portfolio = extract(old_portfolios, spec.name);
    if (!portfolio) portfolio = std::make_unique<Portfolio>();
    if (chains_changed || portfolio->spec == nullptr || *portfolio->spec != spec) {
      update_positions(*portfolio, spec);
      touch_portfolio(core, *portfolio, {.event = core.event});
    }
    portfolio->spec = &spec;
    core.portfolios.push_back(std::move(portfolio));
  }
  core.risks_linked = false;
}

}  // namespace

ParameterChange unchanged_between(const ChainSpec& before, const ChainSpec& after) {
  const bool same_model = before.model == after.model;
  const bool same_unit_of_vol =
      (before.model == Model::bachelier) == (after.model == Model::bachelier);
  const ChainParameters& was = before.parameters;
  const ChainParameters& is = after.parameters;
  return {.sets_rate = was.rate == is.rate,
          .sets_yield = same_model && was.yield == is.yield,
          .sets_dividends = same_model && was.dividends == is.dividends,
          .sets_vol =
              same_unit_of_vol && was.vol == is.vol && was.vol_from_surface == is.vol_from_surface};
}

void check_market(const Core& core, const Market& market) {
  check_contracts(core, market);
  if (market.views != core.market->views) plan_covers(core, market);
}

std::optional<BookOrigins> reconfigure(Core& core, std::shared_ptr<const Market> market,
                                       std::uint64_t event) {
  check_contracts(core, *market);
  std::optional<std::vector<std::vector<Cover>>> covers;
  if (market->views != core.market->views) covers = plan_covers(core, *market);

  // With no event of its own it holds from the start, and nothing has been published before it.
  if (event > core.event && market->chains != core.market->chains) keep_risk_topics(core);
  core.event = event;
  const std::shared_ptr<const Market> before = std::exchange(core.market, std::move(market));
  for (const std::string& source : core.market->sources) ensure_source(core, source);
  if (before->symbols != core.market->symbols) core.directory.forget_configured_ids();

  std::optional<BookOrigins> origins;
  if (covers) origins = reassign_books(core, *before, std::move(*covers));
  const bool chains_changed = reconfigure_chains(core);
  reconfigure_portfolios(core, chains_changed);
  if (chains_changed) core.directory.forget_unused(kNoTime);
  return origins;
}

}  // namespace strikeflow::core
