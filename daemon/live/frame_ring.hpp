// Three frames between the hot thread and the publisher: one being sent, one done, one in flight.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "daemon/engine/frame.hpp"
#include "daemon/live/doorbell.hpp"

namespace strikeflow::live {

class FrameRing {
 public:
  FrameRing(kernels::Ticker& ticker, Doorbell& hot_bell, Doorbell& publisher_bell)
      : frames_{engine::Frame{ticker}, engine::Frame{ticker}, engine::Frame{ticker}},
        hot_bell_{&hot_bell},
        publisher_bell_{&publisher_bell} {}

  // For the hot thread. With none free, its bell rings when one is.
  engine::Frame* free_frame() {
    if (is_full()) {
      awaited_ = true;
      if (is_full()) return nullptr;
    }
    return &frames_[filled_.load() % frames_.size()];
  }

  void pass_on() {
    ++filled_;
    publisher_bell_->ring();
  }

  // For the publisher.
  engine::Frame* next_filled() {
    return released_.load() == filled_.load() ? nullptr
                                              : &frames_[released_.load() % frames_.size()];
  }

  void release(engine::Frame& frame) {
    frame.clear();
    ++released_;
    if (awaited_.exchange(false)) hot_bell_->ring();
  }

 private:
  [[nodiscard]] bool is_full() const { return filled_.load() - released_.load() == frames_.size(); }

  std::array<engine::Frame, 3> frames_;
  Doorbell* hot_bell_;
  Doorbell* publisher_bell_;
  std::atomic<std::uint64_t> filled_ = 0;
  std::atomic<std::uint64_t> released_ = 0;
  std::atomic<bool> awaited_ = false;
};

}  // namespace strikeflow::live
