// The subscriber of one feed: takes each message out of its envelope.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "daemon/settings/settings.hpp"
#include "daemon/transport/topic_counters.hpp"
#include "daemon/transport/transport.hpp"
#include "protocol/records.hpp"

namespace strikeflow {

// Its text lasts until the next `receive`.
struct FeedMessage {
  std::string_view payload;  // neither aligned nor padded; empty if rejected
  CounterJump jump;
  std::optional<Rejection> rejection;  // malformed, or over the limit
};

class FeedSocket {
 public:
  FeedSocket(Transport& transport, const FeedSettings& settings, std::size_t message_bytes_max);

  // None if no message waits. Never blocks, and allocates nothing.
  std::optional<FeedMessage> receive();

  // For after a silence, which may be a link that has died unseen. Does nothing if it binds.
  void reconnect();

  // For zmq_poll; the same after `reconnect`.
  void* handle() { return socket_.handle(); }

  [[nodiscard]] std::string address() const { return socket_.address(); }

 private:
  std::size_t receive_frames();
  [[nodiscard]] std::string_view without_topic(std::string_view frame) const;

  EndpointSettings endpoint_;
  std::vector<std::string> topics_;
  std::size_t message_bytes_max_;
  std::string over_limit_message_;
  Socket socket_;
  std::array<zmq::message_t, 3> frames_;
  TopicCounters counters_;
};

}  // namespace strikeflow
