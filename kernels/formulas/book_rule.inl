// How a snapshot changes a book. Included once for each target, inside its namespace. `Levels` is
// a double, or a vector of them with one element for each level.

// A view's bounds, made finite so that they also shut out infinite prices.
struct PriceBounds {
  double low, high;
};

template <class Levels>
struct Resting {
  Levels price, size;
};

template <class Levels>
struct BothSides {
  Resting<Levels> bid, ask;
};

// Far above the subnormal numbers, which a decaying average would reach and some CPUs are slow at.
inline constexpr double kAtrFloor = 1e-280;

STRIKEFLOW_INLINE PriceBounds bounds_of(const BookRule& rule) {
  return {rule.min_price > -DBL_MAX ? rule.min_price : -DBL_MAX,
          rule.max_price < DBL_MAX ? rule.max_price : DBL_MAX};
}

STRIKEFLOW_INLINE BothSides<double> level_of(const Ladder& ladder, std::size_t level) {
  return {{ladder.bid_px[level], ladder.bid_sz[level]},
          {ladder.ask_px[level], ladder.ask_sz[level]}};
}

STRIKEFLOW_INLINE void set_level(Ladder& ladder, std::size_t level, const BothSides<double>& to) {
  ladder.bid_px[level] = to.bid.price;
  ladder.bid_sz[level] = to.bid.size;
  ladder.ask_px[level] = to.ask.price;
  ladder.ask_sz[level] = to.ask.size;
}

// A missing value is NaN, and fails each comparison.
template <class Levels>
STRIKEFLOW_INLINE auto is_good(PriceBounds bounds, const Resting<Levels>& resting) {
  return (resting.price >= bounds.low) & (resting.price <= bounds.high) & (resting.size > 0.0) &
         (resting.size <= DBL_MAX);
}

template <class Levels>
STRIKEFLOW_INLINE Resting<Levels> good_or_empty(PriceBounds bounds,
                                                const Resting<Levels>& resting) {
  const auto good = is_good(bounds, resting);
  return {good ? resting.price : std::numeric_limits<double>::quiet_NaN(),
          good ? resting.size : 0.0};
}

template <class Levels>
STRIKEFLOW_INLINE BothSides<Levels> good_or_empty(PriceBounds bounds,
                                                  const BothSides<Levels>& sides) {
  return {good_or_empty(bounds, sides.bid), good_or_empty(bounds, sides.ask)};
}

// The new size flows in unless the price got worse, and the old size flows out unless it improved.
// An empty level compares as neither, and brings a size of 0.
template <class Levels>
STRIKEFLOW_INLINE Levels with_order_flow(Levels ofi, const BothSides<Levels>& was,
                                         const BothSides<Levels>& now) {
  const Levels bid_flow = (now.bid.price < was.bid.price ? 0.0 : now.bid.size) -
                          (now.bid.price > was.bid.price ? 0.0 : was.bid.size);
  const Levels ask_flow = (now.ask.price > was.ask.price ? 0.0 : now.ask.size) -
                          (now.ask.price < was.ask.price ? 0.0 : was.ask.size);
  return ofi + bid_flow - ask_flow;
}

// False for the top of an empty book too, so a first snapshot adds to no sum.
STRIKEFLOW_INLINE bool is_uncrossed(const BothSides<double>& top) {
  return top.bid.price <= top.ask.price;
}

STRIKEFLOW_INLINE bool is_applied(const BookRule& rule, PriceBounds bounds,
                                  const BothSides<double>& top) {
  return (is_good(bounds, top.bid) & is_good(bounds, top.ask)) != 0 &&
         (rule.skip_crossed == 0 || is_uncrossed(top));
}

// A trade without a size still sets the last price.
STRIKEFLOW_INLINE void tally_trade(Book& book, PriceBounds bounds, const Snapshot& snapshot) {
  if (snapshot.trade_price >= bounds.low && snapshot.trade_price <= bounds.high) {
    book.last_price = snapshot.trade_price;
    if (snapshot.trade_size > 0 && snapshot.trade_size <= DBL_MAX) {
      book.volume += snapshot.trade_size;
    }
  }
}

STRIKEFLOW_INLINE void tally_skipped(Book& book) {
  ++book.skipped;
  book.held = 1;
}

STRIKEFLOW_INLINE void tally_applied(Book& book, const BothSides<double>& was,
                                     const BothSides<double>& now) {
  const double change = (now.bid.price + now.ask.price) / 2 - (was.bid.price + was.ask.price) / 2;
  const double move = book.applied == 0 ? 0.0 : std::fabs(change);
  const double alpha = book.rule.atr_alpha;
  const double atr = book.moved == 0 ? move : alpha * move + (1 - alpha) * book.atr;
  book.atr = atr < kAtrFloor ? 0.0 : atr;
  book.moved |= move != 0 ? 1U : 0U;
  book.realized_variance += is_uncrossed(was) && is_uncrossed(now) ? move * move : 0.0;
  ++book.applied;
  book.held = 0;
}
