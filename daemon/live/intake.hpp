// From the feeds' sockets into the engine, on the hot thread.
#pragma once

#include <optional>
#include <vector>

#include "daemon/live/shared.hpp"
#include "daemon/support/limited_log.hpp"
#include "daemon/transport/feed_socket.hpp"
#include "protocol/decoder.hpp"

namespace strikeflow::live {

class Intake {
 public:
  Intake(Shared& shared, Transport& transport, engine::Engine& engine);

  struct Taken {
    int messages = 0;
    bool more_may_wait = false;
  };

  // A few messages of each feed.
  Taken take(Clock::time_point now);

  // Makes the topics of a silent feed stale, and connects it again. Returns when to ask next.
  Clock::time_point check_silence(Clock::time_point now);

  void add_poll_items(std::vector<zmq::pollitem_t>& items);

 private:
  struct Feed {
    const FeedSettings* settings;
    core::SourceId source;
    FeedMetrics* metrics;
    FeedSocket socket;
    PayloadDecoder decoder;
    Clock::time_point silent_at;
  };

  void take_message(Feed& feed, const FeedMessage& message);
  void reject(Feed& feed, const Rejection& rejection);

  engine::Engine* engine_;
  EngineMetrics* metrics_;
  std::vector<Feed> feeds_;
  LimitedLog log_;
};

}  // namespace strikeflow::live
