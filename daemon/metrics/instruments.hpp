// Numbers that one thread writes and any thread reads, with no lock and no locked instruction.
#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>

namespace strikeflow {

template <class Value>
class Gauge {
 public:
  void set(Value value) noexcept { value_.store(value, std::memory_order_relaxed); }
  [[nodiscard]] Value value() const noexcept { return value_.load(std::memory_order_relaxed); }

 private:
  static_assert(std::atomic<Value>::is_always_lock_free);
  std::atomic<Value> value_{};
};

class Counter : public Gauge<std::uint64_t> {
 public:
  void add(std::uint64_t amount = 1) noexcept { set(value() + amount); }
};

// Durations from 1 µs to 10 s, in ten buckets a decade, and one more for longer ones.
class Histogram {
 public:
  static constexpr std::size_t kBounds = 71;
  using Counts = std::array<std::uint64_t, kBounds + 1>;

  // The longest duration that a bucket holds.
  static std::chrono::nanoseconds bound(std::size_t bucket);

  void observe(std::chrono::nanoseconds duration) noexcept;

  [[nodiscard]] Counts counts() const noexcept;
  [[nodiscard]] double sum_seconds() const noexcept;

 private:
  std::array<Counter, kBounds + 1> buckets_;
  Counter sum_nanos_;
};

// In seconds, interpolated within a bucket.
struct Quantiles {
  std::uint64_t count;
  double p50, p99, p999;
};

// A reader's view of the recent part of a histogram.
class RecentQuantiles {
 public:
  explicit RecentQuantiles(std::size_t periods) : periods_{periods} {}

  // Ends a period. Of all that was observed in the last `periods`; none if nothing was.
  std::optional<Quantiles> advance(const Histogram& histogram);

 private:
  std::size_t periods_;
  std::deque<Histogram::Counts> history_{Histogram::Counts{}};
};

}  // namespace strikeflow
