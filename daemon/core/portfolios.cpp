#include "daemon/core/portfolios.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "daemon/core/core.hpp"
#include "daemon/core/listing.hpp"
#include "protocol/topics.hpp"

namespace strikeflow::core {
namespace {

struct HeldContract {
  Slice* slice;
  std::size_t row;
  double weight;

  // Sums run in this order, whatever the order of the positions.
  [[nodiscard]] auto place() const {
    return std::tuple{slice->series->chain->order, slice->expiry, row};
  }
};

struct Exposure {
  std::vector<HeldContract> contracts;
  Series* underlying = nullptr;
  double underlying_weight = 0;
};

struct Exposures {
  std::map<std::string_view, Exposure> by_underlying;
  std::vector<std::string> unlisted;
};

Series* first_series_on(const Core& core, std::string_view symbol) {
  for (const auto& chain : core.chains) {
    const auto found = chain->series.find(symbol);
    if (found != chain->series.end()) return found->second.get();
  }
  return nullptr;
}

Exposures exposures_of(Core& core, const Portfolio& portfolio) {
  Exposures exposures;
  for (const auto& [symbol, position] : portfolio.positions) {
    const Instrument* instrument = core.directory.find(symbol);
    if (instrument != nullptr && instrument->is_contract()) {
      const Seat& seat = first_seat(*instrument);
      const std::size_t row = row_of(seat, *instrument);
      const double multiplier = position.multiplier.value_or(seat.slice->contracts[row].multiplier);
      exposures.by_underlying[seat.slice->series->symbol].contracts.push_back(
          {seat.slice, row, position.quantity * multiplier});
    } else if (Series* series = instrument != nullptr ? first_series_on(core, symbol) : nullptr) {
      Exposure& exposure = exposures.by_underlying[series->symbol];
      exposure.underlying = series;
      exposure.underlying_weight =
          position.quantity * position.multiplier.value_or(instrument->multiplier);
    } else if (position.quantity != 0) {
      exposures.unlisted.push_back(symbol);
    }
  }
  for (const std::string& symbol : portfolio.former_underlyings) {
    exposures.by_underlying.try_emplace(symbol);
  }
  // With no topic to name them in, they would go unseen.
  if (exposures.by_underlying.empty() && !exposures.unlisted.empty()) {
    exposures.by_underlying[portfolio.positions.find(exposures.unlisted.front())->first] = {};
  }
  return exposures;
}

// Takes over the caches of an earlier leg with the same contracts.
Leg make_leg(std::span<const HeldContract> held, const PortfolioSpec& spec, const Risk* before) {
  Slice& slice = *held.front().slice;
  std::vector<Contract> contracts;
  for (const HeldContract& each : held) contracts.push_back(slice.contracts[each.row]);
  Listing listing = make_listing(slice, contracts);
  listing.vol_shifts = spec.vol_shifts;
  if (before != nullptr) {
    for (const Leg& leg : before->legs) {
      if (*leg.listing == listing) return {&slice, leg.listing, leg.cache};
    }
  }
  return {.slice = &slice, .listing = std::make_shared<const Listing>(std::move(listing))};
}

Risk make_risk(Portfolio& portfolio, Holdings holdings, Exposure& exposure, const Risk* before) {
  Risk risk{.portfolio = &portfolio, .underlying = exposure.underlying};
  if (exposure.underlying != nullptr) risk.series.push_back(exposure.underlying);
  holdings.underlying_weight = exposure.underlying_weight;

  std::vector<HeldContract>& held = exposure.contracts;
  std::ranges::sort(held, {}, &HeldContract::place);
  for (auto first = held.begin(); first != held.end();) {
    const auto last = std::find_if(
        first, held.end(), [&](const HeldContract& each) { return each.slice != first->slice; });
    risk.legs.push_back(make_leg({first, last}, *portfolio.spec, before));
    if (std::ranges::count(risk.series, first->slice->series) == 0) {
      risk.series.push_back(first->slice->series);
    }
    std::vector<double>& weights = holdings.weights.emplace_back();
    for (; first != last; ++first) weights.push_back(first->weight);
  }
  risk.holdings = std::make_shared<const Holdings>(std::move(holdings));
  return risk;
}

void link_portfolio(Core& core, Portfolio& portfolio) {
  const auto old_risks = std::exchange(portfolio.risks, {});
  const PortfolioSpec& spec = *portfolio.spec;
  Exposures exposures = exposures_of(core, portfolio);
  for (auto& [symbol, exposure] : exposures.by_underlying) {
    Holdings holdings{.portfolio = spec.name,
                      .symbol = std::string{symbol},
                      .path = risk_path(spec.name, symbol),
                      .underlying_shifts = spec.underlying_shifts,
                      .vol_shifts = spec.vol_shifts,
                      .unlisted = exposures.unlisted};
    const auto before = old_risks.find(symbol);
    Risk& risk = portfolio.risks[std::string{symbol}];
    risk = make_risk(portfolio, std::move(holdings), exposure,
                     before == old_risks.end() ? nullptr : &before->second);
    for (Series* series : risk.series) series->risks.push_back(&risk);
  }
}

void keep_topic(Portfolio& portfolio, std::string_view underlying) {
  std::vector<std::string>& former = portfolio.former_underlyings;
  if (std::ranges::count(former, underlying) == 0) former.emplace_back(underlying);
}

}  // namespace

void touch_holders(Core& core, std::string_view symbol, const Stamp& stamp) {
  for (const auto& portfolio : core.portfolios) {
    if (portfolio->positions.contains(symbol)) touch_portfolio(core, *portfolio, stamp);
  }
}

void warn_holders(Core& core, const Instrument& contract, const Stamp& stamp) {
  for (const auto& portfolio : core.portfolios) {
    if (!portfolio->positions.contains(contract.symbol)) continue;
    keep_topic(*portfolio, first_seat(contract).slice->series->symbol);
    touch_portfolio(core, *portfolio, stamp);
  }
}

void keep_risk_topics(Core& core) {
  link_risks(core);
  for (const auto& portfolio : core.portfolios) {
    for (const auto& [symbol, risk] : portfolio->risks) keep_topic(*portfolio, symbol);
  }
}

void touch_portfolio(Core& core, Portfolio& portfolio, const Stamp& stamp) {
  portfolio.stamp.merge(stamp);
  core.touched.touch(portfolio, stamp.event);
  core.risks_linked = false;
}

void link_risks(Core& core) {
  if (std::exchange(core.risks_linked, true)) return;
  for (const auto& chain : core.chains) {
    for (const auto& [symbol, series] : chain->series) series->risks.clear();
  }
  for (const auto& portfolio : core.portfolios) link_portfolio(core, *portfolio);
}

Stamp stamp_of(const Risk& risk) {
  Stamp stamp = risk.portfolio->stamp;
  for (const Series* series : risk.series) stamp.merge(series->priced);
  return stamp;
}

}  // namespace strikeflow::core
