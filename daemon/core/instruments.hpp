// Symbols, and what the feeds have said about each.
#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "daemon/core/changes.hpp"
#include "daemon/core/stamp.hpp"
#include "kernels/ticker.hpp"

namespace strikeflow::core {

inline constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();

struct Series;
struct Slice;
struct Instrument;

// The best level of a snapshot. A side that no view would take is NaN.
struct Top {
  double bid = kMissing, ask = kMissing, bid_size = kMissing, ask_size = kMissing;
};

// A snapshot's best level, or the level of an index.
struct Print {
  Top top;
  double index = kMissing;
  std::uint64_t event = 0;  // 0: there has been none
  UnixNanos ts = kNoTime;
};

// The part of the book rule that decides whether a snapshot is skipped.
struct Bounds {
  double min_price = -std::numeric_limits<double>::infinity();
  double max_price = std::numeric_limits<double>::infinity();
  bool skip_crossed = false;

  [[nodiscard]] bool admit(const Top& top) const {
    return top.bid >= min_price && top.bid <= max_price && top.ask >= min_price &&
           top.ask <= max_price && (!skip_crossed || top.bid <= top.ask);
  }
  bool operator==(const Bounds&) const = default;
};

struct Cover {
  std::uint32_t view = 0;
  std::uint64_t event = 0;  // the reload that last opened or changed this book, if one did
};

// The trading in one instrument on one venue. Its books themselves are on the back end.
struct Tape : TopicGroup {
  explicit Tape(const Instrument& of) : TopicGroup{Kind::tape}, instrument{&of} {}

  const Instrument* instrument;
  std::vector<Series*> followers;

  bool has_snapshot = false;
  bool stale = false;
  bool halted = false;
  std::uint16_t venue = 0;
  SourceId source = 0;
  Stamp stamp;
  Print latest, usable;  // they start a chain that is added later

  std::vector<Cover> covers;  // one for each book, from `first_book` on
  std::uint32_t first_book = 0;
  Bounds strictest;
  std::vector<std::pair<std::uint16_t, Tape*>> other_venues;
  std::vector<std::uint16_t> halted_venues;  // of the plain symbol, with a book yet or not

  [[nodiscard]] kernels::BookRange books() const {
    return {first_book, static_cast<std::uint32_t>(covers.size())};
  }
};

// An option, as its definition record gives it. Kept for chains that a reload may add.
struct Definition {
  Right right = Right::call;
  std::optional<Style> style;
  std::optional<double> strike;
  UnixNanos expiry = kNoTime;
  double multiplier = 1;
  std::string root;
  std::string underlying;

  bool operator==(const Definition&) const = default;
};

// Where a chain lists a contract.
struct Seat {
  Slice* slice;
  double strike;
  Right right;
};

struct Instrument {
  std::string_view symbol;
  std::vector<Seat> seats;
  std::unique_ptr<Tape> tape;
  std::unique_ptr<Definition> definition;
  double multiplier = 1;  // of a position in it as an underlying

  [[nodiscard]] bool is_contract() const { return !seats.empty(); }

  Tape& ensure_tape() {
    if (!tape) tape = std::make_unique<Tape>(*this);
    return *tape;
  }
};

}  // namespace strikeflow::core
