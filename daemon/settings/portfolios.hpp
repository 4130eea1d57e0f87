// [[portfolio]], and files of positions.
#pragma once

#include <vector>

#include "daemon/core/market.hpp"
#include "daemon/settings/rows.hpp"

namespace strikeflow::config {

std::vector<PortfolioSpec> read_portfolios(const Value& tables, const Context& context);

}  // namespace strikeflow::config
