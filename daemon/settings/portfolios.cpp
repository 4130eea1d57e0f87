#include "daemon/settings/portfolios.hpp"

namespace strikeflow::config {
namespace {

// Every scenario reprices every position on every tick.
constexpr std::size_t kMostShifts = 101;

std::vector<PositionSpec> read_positions(const Value& file, const Context& context) {
  static constexpr auto kColumns = name_list("symbol", "quantity", "multiplier");
  std::vector<PositionSpec> positions;
  UniqueNames symbols;
  read_rows(file, {.noun = "position", .columns = kColumns}, context, [&](const Value& row) {
    check_limit(row.origin, static_cast<double>(positions.size() + 1), context.limits.contracts,
                "contracts");
    PositionSpec position{.symbol = row.require("symbol").name(),
                          .quantity = row.require("quantity").number()};
    if (const Value* size = row.find("multiplier")) position.multiplier = size->positive();
    if (position.is_too_large()) {
      row.require("symbol").refuse("has a quantity or a multiplier above {:g}", kPositionSizeMax);
    }
    symbols.add(row.origin, "symbol", position.symbol);
    positions.push_back(std::move(position));
  });
  return positions;
}

std::vector<double> read_shifts(const Value& list, bool relative) {
  if (list.items().size() > kMostShifts) list.refuse("has more than {} items", kMostShifts);
  std::vector<double> shifts;
  for (const Value& item : list.items()) {
    shifts.push_back(item.number());
    if (relative && shifts.back() <= -1) item.refuse("must be above -1; a fall of 5% is -0.05");
  }
  return shifts;
}

PortfolioSpec read_portfolio(const Value& table, const Context& context) {
  table.allow_keys({"name", "positions", "underlying_shifts", "vol_shifts"});
  PortfolioSpec portfolio{.name = table.require("name").name()};
  if (const Value* file = table.find("positions")) {
    portfolio.positions = read_positions(*file, context);
  }
  std::vector<double>& moves = portfolio.underlying_shifts;
  std::vector<double>& vol_moves = portfolio.vol_shifts;
  if (const Value* list = table.find("underlying_shifts")) moves = read_shifts(*list, true);
  if (const Value* list = table.find("vol_shifts")) vol_moves = read_shifts(*list, false);
  if (moves.empty() != vol_moves.empty()) (moves.empty() ? moves : vol_moves).push_back(0);
  return portfolio;
}

}  // namespace

std::vector<PortfolioSpec> read_portfolios(const Value& tables, const Context& context) {
  std::vector<PortfolioSpec> portfolios;
  UniqueNames names;
  for (const Value& table : tables.tables()) {
    portfolios.push_back(read_portfolio(table, context));
    names.add(table.origin, "portfolio", portfolios.back().name);
  }
  return portfolios;
}

}  // namespace strikeflow::config
