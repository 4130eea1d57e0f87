// Finds lost messages by the counter that a feed keeps for each topic.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace strikeflow {

struct CounterJump {
  bool gap = false;
  std::uint64_t lost = 0;  // 0 in the gap of a handler that restarted: how many is not known
};

// A table of fixed size. Past some 200,000 topics it forgets a few, which can hide a gap but never
// invents one.
class TopicCounters {
 public:
  TopicCounters();

  CounterJump advance(std::string_view topic, std::uint64_t counter) noexcept;

 private:
  struct Slot {
    std::uint64_t topic_hash = 0;  // 0 while free
    std::uint64_t counter = 0;
  };

  std::vector<Slot> slots_;
};

}  // namespace strikeflow
