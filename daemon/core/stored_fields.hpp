// The stored members of what both events and checkpoints hold. Their order is the journal's format.
#pragma once

#include "daemon/core/archive.hpp"
#include "daemon/core/changes.hpp"
#include "daemon/core/market.hpp"

namespace strikeflow::core {

void fields(auto& archive, Is<ViewSpec> auto& view) {
  archive(view.name, view.symbols, view.min_price, view.max_price, view.atr_alpha,
          view.skip_crossed, view.sweep_size);
}

void fields(auto& archive, Is<DatedValue> auto& dated) { archive(dated.time, dated.value); }

void fields(auto& archive, Is<ChainParameters> auto& parameters) {
  archive(parameters.rate, parameters.yield, parameters.dividends, parameters.vol,
          parameters.vol_from_surface);
}

void fields(auto& archive, Is<ContractSpec> auto& contract) {
  archive(contract.symbol, contract.underlying, contract.right, contract.style, contract.strike,
          contract.expiry, contract.vol, contract.multiplier);
}

void fields(auto& archive, Is<LocalTime> auto& time) { archive(time.since_midnight, time.zone); }

void fields(auto& archive, Is<ChainSpec> auto& chain) {
  archive(chain.name, chain.underlying, chain.view, chain.price_from, chain.model, chain.style,
          chain.accuracy, chain.steps, chain.parameters, chain.fit_every, chain.keep_expired,
          chain.contracts, chain.definitions, chain.expiry_time);
}

void fields(auto& archive, Is<PositionSpec> auto& position) {
  archive(position.symbol, position.quantity, position.multiplier);
}

void fields(auto& archive, Is<PortfolioSpec> auto& portfolio) {
  archive(portfolio.name, portfolio.positions, portfolio.underlying_shifts, portfolio.vol_shifts);
}

void fields(auto& archive, Is<Limits> auto& limits) {
  archive(limits.message_bytes, limits.instruments, limits.views, limits.books, limits.contracts,
          limits.steps);
}

void fields(auto& archive, Is<Market> auto& market) {
  archive(market.sources, market.symbols, market.views, market.chains, market.portfolios,
          market.limits);
}

void fields(auto& archive, Is<Stamp> auto& stamp) { archive(stamp.event, stamp.record, stamp.ts); }

void fields(auto& archive, Is<SliceFit> auto& fit) {
  auto& values = fit.values;
  archive(fit.expiry, fit.ts, values.underlying, values.yield, values.smile.forward,
          values.smile.years, values.smile.width, values.smile.values, values.quotes, values.inside,
          values.rmse, values.kept);
}

}  // namespace strikeflow::core
