#include "daemon/settings/chains.hpp"

#include <algorithm>
#include <array>

#include "daemon/settings/contracts.hpp"
#include "daemon/settings/expiries.hpp"
#include "daemon/settings/parameters.hpp"
#include "daemon/settings/views.hpp"
#include "protocol/symbols.hpp"

namespace strikeflow::config {
namespace {

void read_pricing(const Value& table, const Limits& limits, ChainSpec& chain) {
  if (const Value* model = table.find("model")) chain.model = model->choice<Model>();
  if (const Value* style = table.find("style")) chain.style = style->choice<Style>();
  if (const Value* accuracy = table.find("accuracy")) chain.accuracy = accuracy->choice<Accuracy>();
  if (const Value* steps = table.find("steps")) {
    check_limit(steps->origin, steps->number(), limits.steps, "steps");
    chain.steps = static_cast<std::uint32_t>(steps->whole(0, limits.steps));
  }
  const ParameterChange given = read_parameters(table, chain);
  chain.parameters = given.values;
  if (chain.parameters.vol_from_surface && !given.sets_yield && chain.model == Model::bsm) {
    chain.parameters.yield.reset();
  }
}

void read_listing(const Value& table, const Context& context, std::size_t listed,
                  ChainSpec& chain) {
  const bool has_grid = table.find("expiries") != nullptr || table.find("strikes") != nullptr;
  const Value* const file = table.find("contracts");
  const Value* const roots = table.find("definitions");
  if (std::ranges::count(std::array{has_grid, file != nullptr, roots != nullptr}, true) != 1) {
    table.refuse("{} needs exactly one of: expiries with strikes, contracts, definitions",
                 quote(chain.name));
  }
  if (roots) {
    chain.definitions = roots->names();
    return;
  }
  // Parity needs no book, only a name for its topics.
  if (chain.underlying.empty() && has_grid && chain.price_from == PriceSource::parity) {
    chain.underlying = chain.name;
  }
  chain.contracts = file ? read_contracts(*file, chain, context, listed)
                         : read_grid(table, chain, context, listed);
}

void check_view(const Value& name, std::span<const ViewSpec> views, const ChainSpec& chain) {
  const auto view = std::ranges::find(views, name.text(), &ViewSpec::name);
  if (view == views.end()) {
    std::vector<std::string_view> names;
    for (const ViewSpec& known : views) names.emplace_back(known.name);
    name.refuse("is not configured{}", suggestion(name.text(), names));
  }
  if (chain.price_from == PriceSource::parity) return;
  const auto check_covers = [&](const std::string& underlying) {
    if (!covers(*view, underlying)) name.refuse("does not cover {}", quote(underlying));
  };
  if (!chain.underlying.empty()) check_covers(chain.underlying);
  for (const ContractSpec& contract : chain.contracts) check_covers(contract.underlying);
}

ChainSpec read_chain(const Value& table, const Context& context, std::size_t listed) {
  table.allow_keys({"name", "underlying", "view", "price_from", "model", "style", "accuracy",
                    "rate", "yield", "dividends", "vol", "fit_every", "steps", "expiries",
                    "strikes", "contracts", "definitions", "expiry_time", "keep_expired"});
  ChainSpec chain{.name = table.require("name").name()};
  if (const Value* underlying = table.find("underlying")) chain.underlying = underlying->name();
  if (const Value* view = table.find("view")) chain.view = view->name();
  if (const Value* source = table.find("price_from")) {
    chain.price_from = static_cast<PriceSource>(source->index_in(kPriceSourceNames));
  }
  if (const Value* every = table.find("fit_every")) chain.fit_every = every->positive_duration();
  if (const Value* keep = table.find("keep_expired")) chain.keep_expired = keep->duration();
  if (const Value* time = table.find("expiry_time")) chain.expiry_time = read_expiry_times(*time);
  read_pricing(table, context.limits, chain);
  read_listing(table, context, listed, chain);
  return chain;
}

}  // namespace

std::vector<ChainSpec> read_chains(const Value& tables, std::span<const ViewSpec> views,
                                   const Context& context) {
  std::vector<ChainSpec> chains;
  UniqueNames names;
  std::size_t listed = 0;
  for (const Value& table : tables.tables()) {
    const ChainSpec& chain = chains.emplace_back(read_chain(table, context, listed));
    names.add(table.origin, "chain", chain.name);
    if (const Value* view = table.find("view")) check_view(*view, views, chain);
    listed += chain.contracts.size();
  }
  return chains;
}

}  // namespace strikeflow::config
