// Small configurations and quoted markets that the tests of `run` and `replay` share.
#pragma once

#include <fmt/core.h>

#include <cmath>
#include <string>
#include <string_view>

#include "tests/support/feed_lines.hpp"

namespace strikeflow::testing {

// To the expiry of the chains below, from second 0.
inline constexpr double kGridYears = ((73 * 86'400) - 3600) / kSecondsPerYear;

// Named ES, on ESH4, with options such as "ESH4 2024-03-15 C4800".
inline std::string grid_chain(std::string_view keys = "model = 'black76'\nvol = 0.2\n",
                              std::string_view strikes = "[4700, 4800, 4900]") {
  return fmt::format(
      "[[chain]]\nname = 'ES'\nunderlying = 'ESH4'\nexpiries = ['2024-03-15T13:30:00Z']\n"
      "strikes = {}\n{}{}",
      strikes, keys.find("rate") == std::string_view::npos ? "rate = 0.05\n" : "", keys);
}

inline std::string fitted_chain(std::string_view keys = "model = 'black76'\n") {
  return grid_chain(std::string{keys} + "vol = 'surface'\n", "{from = 4400, to = 5200, step = 50}");
}

inline std::string grid_symbol(bool call, int strike) {
  return fmt::format("ESH4 2024-03-15 {}{}", call ? 'C' : 'P', strike);
}

inline double skewed_vol(double strike, double level = 0.2) {
  const double moneyness = std::log(strike / 4800);
  return level - (0.3 * moneyness) + (0.8 * moneyness * moneyness);
}

// A quote of every option of `fitted_chain`, around the skewed vols.
inline std::string smile_lines(double seconds, double forward, double level = 0.2) {
  std::string lines;
  for (int strike = 4400; strike <= 5200; strike += 50) {
    for (const bool call : {true, false}) {
      const double fair =
          plain_black(call, forward, strike, kGridYears - (seconds / kSecondsPerYear), 0.05,
                      skewed_vol(strike, level));
      lines += quote_line(grid_symbol(call, strike), seconds, fair - 0.2, fair + 0.2);
    }
  }
  return lines;
}

}  // namespace strikeflow::testing
