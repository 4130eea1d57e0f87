// The part of a configuration that messages depend on, with every file that it names read in.
// Journals hold it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "protocol/time.hpp"
#include "strikeflow/terms.hpp"

namespace strikeflow {

struct ViewSpec {
  std::string name = "default";
  std::vector<std::string> symbols{"*"};  // * and ? are wildcards
  double min_price = -std::numeric_limits<double>::infinity();
  double max_price = std::numeric_limits<double>::infinity();
  double atr_alpha = 0.4;
  bool skip_crossed = false;
  double sweep_size = 100;

  bool operator==(const ViewSpec&) const = default;
};

struct DatedValue {
  UnixNanos time;
  double value;

  bool operator==(const DatedValue&) const = default;
};

// Zero rates in order of time. One point is a flat rate.
using RateCurve = std::vector<DatedValue>;

// What `set` can change.
struct ChainParameters {
  RateCurve rate{{UnixNanos{}, 0.0}};
  std::optional<double> yield = 0.0;  // none: implied from parity
  std::vector<DatedValue> dividends;  // in order of the instants at which they drop
  std::optional<double> vol;          // none: the contracts' own, or the surface's
  bool vol_from_surface = false;

  bool operator==(const ChainParameters&) const = default;
};

struct ContractSpec {
  std::string symbol;
  std::string underlying;  // the chain's, unless the contract names its own
  Right right = Right::call;
  Style style = Style::european;  // the chain's, unless the contract names its own
  double strike = 0;
  UnixNanos expiry;
  std::optional<double> vol;
  double multiplier = 1;

  bool operator==(const ContractSpec&) const = default;
};

enum class PriceSource : std::uint8_t { mid, microprice, parity };

struct ChainSpec {
  std::string name;
  std::string underlying;  // empty where each contract names its own
  std::string view;        // empty: the first that covers the underlying
  PriceSource price_from = PriceSource::mid;
  Model model = Model::bsm;
  Style style = Style::european;
  Accuracy accuracy = Accuracy::accurate;
  std::uint32_t steps = 0;
  ChainParameters parameters;
  Nanos fit_every = std::chrono::milliseconds{250};
  Nanos keep_expired = std::chrono::hours{1};
  std::vector<ContractSpec> contracts;           // of the grid or the file
  std::vector<std::string> definitions;          // roots; * and ? are wildcards
  std::map<std::string, LocalTime> expiry_time;  // by root; "" serves every root

  bool operator==(const ChainSpec&) const = default;
};

// Of a quantity and of a multiplier, so that no sum of risk overflows.
inline constexpr double kPositionSizeMax = 1e15;

struct PositionSpec {
  std::string symbol;  // once in a portfolio
  double quantity = 0;
  std::optional<double> multiplier;

  [[nodiscard]] bool is_too_large() const {
    return std::max({quantity, -quantity, multiplier.value_or(1)}) > kPositionSizeMax;
  }
  bool operator==(const PositionSpec&) const = default;
};

struct PortfolioSpec {
  std::string name;
  std::vector<PositionSpec> positions;
  std::vector<double> underlying_shifts;
  std::vector<double> vol_shifts;

  bool operator==(const PortfolioSpec&) const = default;
};

struct Limits {
  std::uint64_t message_bytes = std::uint64_t{16} << 20U;
  std::uint64_t instruments = 100'000;
  std::uint64_t views = 65'536;
  std::uint64_t books = 4'000'000;
  std::uint64_t contracts = 2'000'000;
  std::uint64_t steps = 16'384;

  bool operator==(const Limits&) const = default;
};

struct Market {
  std::vector<std::string> sources;  // what ids belong to: the feeds, or a replay's datasets
  std::map<std::uint32_t, std::string> symbols;
  std::vector<ViewSpec> views{ViewSpec{}};
  std::vector<ChainSpec> chains;
  std::vector<PortfolioSpec> portfolios;
  Limits limits;

  bool operator==(const Market&) const = default;
};

// A `set` request, checked. What it leaves out stays as it is.
struct ParameterChange {
  std::string chain;
  ChainParameters values;
  bool sets_rate = false;
  bool sets_yield = false;
  bool sets_dividends = false;
  bool sets_vol = false;  // `vol` and `vol_from_surface`
};

}  // namespace strikeflow
