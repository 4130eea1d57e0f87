// One block applies an instrument's snapshots to some of its views. Each level of each view has a
// thread, and so have each view's tallies. All walk the snapshots in order, a tile at a time.
#pragma once

#include <cfloat>

#include "kernels/cuda/tick_message.hpp"
#include "kernels/lanes/common.hpp"

namespace strikeflow::kernels::cuda {

#include "kernels/formulas/book_rule.inl"

// Records are moved in pieces of 16 bytes, neighbouring threads taking neighbouring pieces.
using Piece = double2;
static_assert(sizeof(Snapshot) % sizeof(Piece) == 0 && sizeof(Book) % sizeof(Piece) == 0);

inline constexpr unsigned kPiecesPerSnapshot = sizeof(Snapshot) / sizeof(Piece);
inline constexpr unsigned kTilePiecesPerThread = 4;
inline constexpr unsigned kTileSnapshots = kTilePiecesPerThread * kTickThreads / kPiecesPerSnapshot;

// A thread's part of the next tile, which is on its way while the block walks the present one.
class TileLoader {
 public:
  __device__ TileLoader(const Snapshot* snapshots, const std::uint32_t* places, unsigned count)
      : snapshots_{snapshots}, places_{places}, left_{count} {
    fetch();
  }

  [[nodiscard]] __device__ unsigned next_size() const {
    return left_ < kTileSnapshots ? left_ : kTileSnapshots;
  }

  __device__ void deliver(Snapshot* tile) {
    const unsigned size = next_size();
#pragma unroll
    for (unsigned turn = 0; turn < kTilePiecesPerThread; ++turn) {
      const unsigned piece = turn * kTickThreads + threadIdx.x;
      if (piece < size * kPiecesPerSnapshot) reinterpret_cast<Piece*>(tile)[piece] = pieces_[turn];
    }
    places_ += size;
    left_ -= size;
    fetch();
  }

 private:
  // The snapshots may be in host memory, of which no cached copy can be trusted.
  __device__ void fetch() {
#pragma unroll
    for (unsigned turn = 0; turn < kTilePiecesPerThread; ++turn) {
      const unsigned piece = turn * kTickThreads + threadIdx.x;
      if (piece >= next_size() * kPiecesPerSnapshot) continue;
      const Snapshot* snapshot = snapshots_ + places_[piece / kPiecesPerSnapshot];
      pieces_[turn] = __ldcv(reinterpret_cast<const Piece*>(snapshot) + piece % kPiecesPerSnapshot);
    }
  }

  const Snapshot* snapshots_;
  const std::uint32_t* places_;
  unsigned left_;
  Piece pieces_[kTilePiecesPerThread]{};
};

__device__ inline void copy_books(Book* to, const Book* from, unsigned count) {
  for (unsigned piece = threadIdx.x; piece < count * sizeof(Book) / sizeof(Piece);
       piece += kTickThreads) {
    reinterpret_cast<Piece*>(to)[piece] = reinterpret_cast<const Piece*>(from)[piece];
  }
}

__device__ inline BothSides<double> either(bool first, const BothSides<double>& a,
                                           const BothSides<double>& b) {
  return {{first ? a.bid.price : b.bid.price, first ? a.bid.size : b.bid.size},
          {first ? a.ask.price : b.ask.price, first ? a.ask.size : b.ask.size}};
}

__device__ inline void walk_level(Book& book, unsigned level, bool was_uncrossed,
                                  const Snapshot* tile, unsigned size) {
  const BookRule rule = book.rule;
  const PriceBounds bounds = bounds_of(rule);
  BothSides<double> was = level_of(book.ladder, level);
  double ofi = book.ofi[level];
#pragma unroll 4
  for (unsigned at = 0; at < size; ++at) {
    const BothSides<double> top = level_of(tile[at].ladder, 0);
    const BothSides<double> now = good_or_empty(bounds, level_of(tile[at].ladder, level));
    const bool applied = is_applied(rule, bounds, top);
    const bool uncrossed = is_uncrossed(top);
    const double flowed = with_order_flow(ofi, was, now);
    ofi = applied && was_uncrossed && uncrossed ? flowed : ofi;
    was = either(applied, now, was);
    was_uncrossed = applied ? uncrossed : was_uncrossed;
  }
  set_level(book.ladder, level, was);
  book.ofi[level] = ofi;
}

// The levels are other threads' to write.
__device__ inline void copy_tallies(Book& to, const Book& from) {
  to.atr = from.atr;
  to.realized_variance = from.realized_variance;
  to.last_price = from.last_price;
  to.volume = from.volume;
  to.applied = from.applied;
  to.skipped = from.skipped;
  to.held = from.held;
  to.moved = from.moved;
}

__device__ inline void walk_tallies(Book& book, BothSides<double> was, const Snapshot* tile,
                                    unsigned size) {
  Book tallies{.rule = book.rule};
  copy_tallies(tallies, book);
  const PriceBounds bounds = bounds_of(tallies.rule);
#pragma unroll 4
  for (unsigned at = 0; at < size; ++at) {
    const BothSides<double> now = level_of(tile[at].ladder, 0);
    const bool applied = is_applied(tallies.rule, bounds, now);
    tally_trade(tallies, bounds, tile[at].trade_price, tile[at].trade_size);
    tally_top(tallies, was, now, applied);
    was = either(applied, now, was);
  }
  copy_tallies(book, tallies);
}

// `indexes` are the job's own. Out of line, so that the closed forms keep their registers.
__device__ __noinline__ inline void run_book_task(const TickHeader& header, const BookJob& job,
                                                  const std::uint32_t* indexes, unsigned task) {
  alignas(Piece) __shared__ Book books[kMostViewsPerTask];
  alignas(Piece) __shared__ Snapshot tile[kTileSnapshots];

  const unsigned first_view = (task - job.first_task) * header.views_per_task;
  const unsigned views = ::min(job.range.count - first_view, unsigned{header.views_per_task});
  Book* const home = header.books + job.range.first + first_view;
  TileLoader loader{header.snapshots, indexes, job.snapshots};
  copy_books(books, home, views);
  __syncthreads();

  const bool tallies = threadIdx.x < kWarpThreads;
  const unsigned view = tallies ? threadIdx.x : (threadIdx.x - kWarpThreads) / kLevels;
  const unsigned level = (threadIdx.x - kWarpThreads) % kLevels;
  while (const unsigned size = loader.next_size()) {
    const BothSides<double> top = level_of(books[view < views ? view : 0].ladder, 0);
    loader.deliver(tile);
    __syncthreads();
    if (view < views && tallies) walk_tallies(books[view], top, tile, size);
    if (view < views && !tallies) walk_level(books[view], level, is_uncrossed(top), tile, size);
    __syncthreads();
  }

  for (unsigned read = 0; read < job.reads; ++read) {
    copy_books(header.read_books + indexes[job.snapshots + read] + first_view, books, views);
  }
  if (job.snapshots > 0) copy_books(home, books, views);
}

}  // namespace strikeflow::kernels::cuda
