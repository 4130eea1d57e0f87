// A strip in host memory, and its figures at a tick.
#pragma once

#include <vector>

#include "kernels/stored_results.hpp"
#include "kernels/strip_columns.hpp"

namespace strikeflow::kernels::cpu {

class HostStrip final : public Strip {
 public:
  HostStrip(const StripTerms& terms, const MarketPoint&)
      : Strip{terms.options.size()}, model_{terms.model}, terms_{term_columns_of(terms)} {}

  [[nodiscard]] bool serves(const MarketPoint&) const override { return true; }

  void price(const MarketPoint& point, FigureColumns figures) const;

 private:
  Model model_;
  std::vector<double> terms_;
};

}  // namespace strikeflow::kernels::cpu
