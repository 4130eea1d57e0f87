#include "daemon/replay/what_if.hpp"

#include <algorithm>
#include <utility>
#include <variant>

#include "daemon/core/reconfigure.hpp"

namespace strikeflow::replay {
namespace {

const ChainSpec* spec_in(const Market& market, std::string_view name) {
  const auto found = std::ranges::find(market.chains, name, &ChainSpec::name);
  return found == market.chains.end() ? nullptr : &*found;
}

}  // namespace

WhatIf::WhatIf(engine::Engine& engine, Market market)
    : engine_{&engine}, recorded_{engine.core().market} {
  market.sources.clear();  // Events name the journal's feeds, by their places.
  engine.suppose(std::make_shared<const Market>(std::move(market)));
}

bool WhatIf::changes_chain(std::string_view name) const {
  const ChainSpec* recorded = spec_in(*recorded_, name);
  const ChainSpec* supposed = spec_in(*engine_->core().market, name);
  return recorded == nullptr || supposed == nullptr || *recorded != *supposed;
}

bool WhatIf::apply(core::Event event) {
  auto* change = std::get_if<core::Change>(&event);
  if ((change == nullptr || keeps(*change)) && engine_->apply(event)) return true;
  ++engine_->core().event;
  return change != nullptr;
}

bool WhatIf::keeps(core::Change& change) {
  if (const auto* reload = std::get_if<core::Reconfiguration>(&change)) {
    recorded_ = reload->market;
    for (const std::string& source : recorded_->sources) ensure_source(engine_->core(), source);
    return false;
  }
  if (const auto* fit = std::get_if<core::Fit>(&change)) return !changes_chain(fit->chain);
  auto* set = std::get_if<ParameterChange>(&change);
  if (set == nullptr) return true;

  const ChainSpec* recorded = spec_in(*recorded_, set->chain);
  const ChainSpec* supposed = spec_in(*engine_->core().market, set->chain);
  if (recorded == nullptr || supposed == nullptr) return false;
  const ParameterChange same = core::unchanged_between(*recorded, *supposed);
  set->sets_rate &= same.sets_rate;
  set->sets_yield &= same.sets_yield;
  set->sets_dividends &= same.sets_dividends;
  set->sets_vol &= same.sets_vol;
  return set->sets_rate || set->sets_yield || set->sets_dividends || set->sets_vol;
}

}  // namespace strikeflow::replay
