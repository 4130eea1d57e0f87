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
STRIKEFLOW_INLINE auto is_within(PriceBounds bounds, Levels price) {
  return price >= bounds.low && price <= bounds.high;
}

template <class Levels>
STRIKEFLOW_INLINE auto is_size(Levels size) {
  return size > 0.0 && size <= DBL_MAX;
}

template <class Levels>
STRIKEFLOW_INLINE auto is_good(PriceBounds bounds, const Resting<Levels>& resting) {
  return is_within(bounds, resting.price) && is_size(resting.size);
}

template <class Levels>
STRIKEFLOW_INLINE Resting<Levels> good_or_empty(PriceBounds bounds,
                                                const Resting<Levels>& resting) {
  const auto good = is_good(bounds, resting);
  return {good ? resting.price : kNaN, good ? resting.size : 0.0};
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
  const bool good_bid = is_good(bounds, top.bid);
  const bool good_ask = is_good(bounds, top.ask);
  const bool tolerated = rule.skip_crossed == 0 || is_uncrossed(top);
  return good_bid && good_ask && tolerated;
}

// The tallies choose between values rather than branch, so that a GPU thread can overlap one
// snapshot with the next. A trade without a size still sets the last price.
STRIKEFLOW_INLINE void tally_trade(Book& book, PriceBounds bounds, double price, double size) {
  const bool seen = is_within(bounds, price);
  const bool sized = is_size(size);
  book.last_price = seen ? price : book.last_price;
  book.volume += seen && sized ? size : 0.0;
}

// `was` is the top of the book so far, and `now` that of the snapshot.
STRIKEFLOW_INLINE void tally_top(Book& book, const BothSides<double>& was,
                                 const BothSides<double>& now, bool applied) {
  const double move =
      std::fabs((now.bid.price + now.ask.price) / 2 - (was.bid.price + was.ask.price) / 2);
  const double alpha = book.rule.atr_alpha;
  const double average = alpha * move + (1 - alpha) * book.atr;
  const double atr = book.moved == 0 ? move : average;
  const double floored = atr < kAtrFloor ? 0.0 : atr;
  const bool paired = applied && book.applied != 0;
  const bool flows = applied && is_uncrossed(was) && is_uncrossed(now);
  book.atr = paired ? floored : book.atr;
  book.moved |= paired && move != 0 ? 1U : 0U;
  book.realized_variance += flows ? move * move : 0.0;
  book.applied += applied ? 1 : 0;
  book.skipped += applied ? 0 : 1;
  book.held = applied ? 0 : 1;
}
