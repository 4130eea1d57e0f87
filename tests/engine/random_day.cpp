#include "tests/engine/random_day.hpp"

#include <cmath>
#include <random>

#include "daemon/settings/change.hpp"
#include "daemon/settings/settings.hpp"
#include "tests/support/files.hpp"
#include "tests/support/markets.hpp"

namespace strikeflow::testing {
namespace {

// The day's markets differ in their views, in a chain's strikes and in a rate.
std::shared_ptr<const Market> market_variant(int variant) {
  ScratchDirectory files;
  files.write("positions.csv", "symbol,quantity\nESH4 2024-03-15 C4800,3\nESH4,-1\nL7,2\n");
  std::string config = "[[view]]\n";
  if (variant % 2 == 1) config += "[[view]]\nname = 'strict'\ncrossed = 'skip'\nmax_price = 4801\n";
  config += fitted_chain(fmt::format("model = 'black76'\nrate = {}\n", variant < 2 ? 0.05 : 0.04));
  config +=
      "[[chain]]\nname = 'LISTED'\nvol = 0.3\ndefinitions = ['L']\nkeep_expired = '10s'\n"
      "[[portfolio]]\nname = 'desk'\npositions = 'positions.csv'\nunderlying_shifts = [0.01]\n";
  return load_settings({.file = files.write("day.toml", config)}).market;
}

class DayMaker {
 public:
  explicit DayMaker(std::uint64_t seed) : random_{seed} {}

  RandomDay make(int steps) {
    RandomDay day{.market = markets_.front(),
                  .steps = {mapping_line(1, "ESH4"), book(), smile_lines(0, 4800)}};
    // A line a step, so that each step is one event.
    const std::string smile = std::get<std::string>(day.steps.back());
    day.steps.pop_back();
    for (std::size_t at = 0; at < smile.size(); at = smile.find('\n', at) + 1) {
      day.steps.emplace_back(smile.substr(at, smile.find('\n', at) - at));
    }
    for (int step = 0; step < steps; ++step, seconds_ += 0.125) day.steps.push_back(next());
    return day;
  }

 private:
  int below(int count) { return static_cast<int>(random_() % static_cast<unsigned>(count)); }

  Step next() {
    const int kind = below(100);
    if (kind < 45) return book();
    if (kind < 70) return quote();
    if (kind < 80) return definition();
    if (kind < 83) return status_line(1, seconds_, below(2) == 0);
    if (kind < 86) return price_line("INDEX", seconds_, 4800 + below(5));
    if (kind < 89) return FitNow{};
    if (kind < 91) return core::Silence{};
    if (kind < 94) {
      return parse_change(
          fmt::format(R"({{"op":"set","chain":"LISTED","vol":0.{}}})", 20 + below(9)),
          *markets_.front());
    }
    if (kind < 97)
      return core::PositionChange{"desk", {fmt::format("L{}", below(9)), below(5) - 2.0}};
    return core::Reconfiguration{markets_.at(below(4))};
  }

  std::string book() {
    mid_ += (below(3) - 1) * 0.25;
    const double half = (below(12) - 1) * 0.25;  // crossed and locked too
    return vendor_line(VendorBook{.seconds = seconds_,
                                  .bid = below(15) == 0 ? NAN : mid_ - half,
                                  .ask = mid_ + half,
                                  .ask_size = 1 + below(50),
                                  .publisher = below(8) == 0 ? 2 : 1,
                                  .action = below(5) == 0 ? 'T' : 'A'});
  }

  std::string quote() {
    if (below(4) == 0)
      return vendor_line(
          VendorBook{.id = 10U + below(9), .seconds = seconds_, .bid = 20, .ask = 21});
    const int strike = 4400 + (50 * below(17));
    const bool call = below(2) == 0;
    const double fair = plain_black(call, mid_, strike, kGridYears, 0.05, skewed_vol(strike));
    return quote_line(grid_symbol(call, strike), seconds_, fair - 0.3, fair + 0.3);
  }

  // Some expire, and end, within the day.
  std::string definition() {
    const int number = below(9);
    return vendor_line(VendorDefinition{.id = 10U + number,
                                        .symbol = fmt::format("L{}", number),
                                        .strike = 4700 + (50.0 * below(4)),
                                        .expiry = time_text(number % 3 == 0 ? 15 : 86'400),
                                        .asset = "L",
                                        .underlying = number % 2 == 0 ? "INDEX" : "ESH4",
                                        .underlying_id = 0,
                                        .action = below(6) == 0 ? 'D' : 'A',
                                        .seconds = seconds_});
  }

  std::mt19937_64 random_;
  std::vector<std::shared_ptr<const Market>> markets_{market_variant(0), market_variant(1),
                                                      market_variant(2), market_variant(3)};
  double seconds_ = 0;
  double mid_ = 4800;
};

}  // namespace

RandomDay random_day(std::uint64_t seed, int steps) { return DayMaker{seed}.make(steps); }

}  // namespace strikeflow::testing
