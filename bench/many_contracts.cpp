// A million contracts on 2,000 underlyings: what a tick costs, and what memory they take.
#include <fmt/core.h>

#include <cmath>
#include <iterator>
#include <vector>

#include "bench/daemon_rig.hpp"
#include "daemon/engine/composer.hpp"
#include "daemon/settings/settings.hpp"
#include "tests/support/feed_lines.hpp"

namespace strikeflow::bench {
namespace {

constexpr int kManyUnderlyings = 2000;
constexpr int kContractsEach = 500;
constexpr std::string_view kManyChain =
    "[[chain]]\nname = 'ALL'\nrate = 0.05\nvol = 0.3\ncontracts = 'contracts.csv'\n";

std::string underlying_name(int index) { return fmt::format("U{:04}", index); }

// Five expiries of fifty strikes each.
std::string contracts_table(int underlyings) {
  std::string table = "symbol,right,strike,expiry,underlying\n";
  for (int underlying = 0; underlying < underlyings; ++underlying) {
    for (int contract = 0; contract < kContractsEach; ++contract) {
      fmt::format_to(std::back_inserter(table),
                     "{0} 240{1}15{2}{3:05}000,{2},{3},2024-0{1}-15T20:00:00Z,{0}\n",
                     underlying_name(underlying), 3 + (contract / 100),
                     contract % 2 == 0 ? 'C' : 'P', 75 + (contract % 100 / 2));
    }
  }
  return table;
}

// From a decoded snapshot to its book and its chain's figures, as the hot thread does it.
class TickedMarket {
 public:
  TickedMarket(const Context& context, int underlyings)
      : ticker_{kernels::make_ticker(context.backend, kernels::Dispatch::launch)},
        engine_{*ticker_, market_of(underlyings)} {
    symbols_.reserve(underlyings);
    for (int index = 0; index < underlyings; ++index) symbols_.push_back(underlying_name(index));
    for (std::size_t index = 0; index < symbols_.size(); ++index) tick(index);
  }

  // Each tick is `stride` underlyings on from the last.
  double median_microseconds(std::size_t stride) {
    std::vector<double> times;
    for (std::size_t index = 0; index < 10'000; ++index) {
      times.push_back(1e6 * tick(index * stride % symbols_.size()));
    }
    return percentile(times, 0.5);
  }

 private:
  static std::shared_ptr<const Market> market_of(int underlyings) {
    testing::ScratchDirectory files;
    files.write("contracts.csv", contracts_table(underlyings));
    return load_settings({.file = files.write("many.toml", kManyChain)}).market;
  }

  double tick(std::size_t underlying) {
    now_ += std::chrono::milliseconds{1};
    BookRecord book{
        .header = {.ts = now_, .symbol = symbols_[underlying]}, .trade_price = NAN, .depth = 1};
    book.levels.bid_px[0] = 100 + (0.01 * static_cast<double>(engine_.core().event % 100));
    book.levels.ask_px[0] = book.levels.bid_px[0] + 0.01;
    book.levels.bid_sz[0] = book.levels.ask_sz[0] = 5;
    const Record record = book;

    const RigClock::time_point start = RigClock::now();
    engine_.apply(0, record);
    composer_.add_touched(frame_, everything_, engine_.core().event);
    ticker_->submit(frame_.results.get());
    ticker_->wait();
    const double seconds = seconds_since(start);
    verify(frame_.options_priced == kContractsEach && frame_.results->figures(0).price[0] > 25,
           "the tick prices its own chain");
    frame_.clear();
    return seconds;
  }

  std::unique_ptr<kernels::Ticker> ticker_;
  engine::Engine engine_;
  engine::Composer composer_{engine_, engine::Composer::Strips::prepared_here};
  engine::Frame frame_{*ticker_};
  engine::Interest everything_ = engine::Interest::in_paths({});
  std::vector<std::string> symbols_;
  UnixNanos now_ = Date{std::chrono::year{2024} / 1 / 2};
};

void many_contracts_tick(const Context& context) {
  TickedMarket alone{context, 1};
  TickedMarket many{context, kManyUnderlyings};
  const double own = alone.median_microseconds(0);
  report("million_contracts_tick_alone", own, "us");
  report("million_contracts_tick_ratio", many.median_microseconds(0) / own, "x");
  // Each tick is then of another underlying, and finds nothing in the caches.
  report("million_contracts_scattered_tick_ratio", many.median_microseconds(7) / own, "x");
}

double megabytes_with(const Context& context, int underlyings) {
  DaemonRig daemon{context, kManyChain};
  daemon.files().write("contracts.csv", contracts_table(underlyings));
  RigFeed feed{daemon.feed_address()};
  daemon.start();
  feed.wait_for_subscriber();
  for (int index = 0; index < underlyings; ++index)
    feed.send(testing::book_line(underlying_name(index), 0, 100));
  daemon.wait_for_records(underlyings);
  RigSubscriber subscriber{daemon.publish_address(), "bin/chain/"};
  for (int expiry = 0; expiry < underlyings * kContractsEach / 100; ++expiry) {
    verify(subscriber.receive_event() > 0, "every expiry is priced");
  }
  return daemon.resident_megabytes();
}

void many_contracts_memory(const Context& context) {
  const double added = megabytes_with(context, kManyUnderlyings) - megabytes_with(context, 1);
  report("million_contracts_memory", 1e6 * added / ((kManyUnderlyings - 1) * kContractsEach),
         "bytes/contract");
}

const Registration kManyTicks{
    {{"million_contracts_tick_ratio"}, std::nullopt, many_contracts_tick}};
const Registration kManyMemory{{{"million_contracts_memory"}, std::nullopt, many_contracts_memory}};

}  // namespace
}  // namespace strikeflow::bench
