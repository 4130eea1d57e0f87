#include "daemon/live/intake.hpp"

#include <algorithm>
#include <chrono>
#include <span>

namespace strikeflow::live {
namespace {

constexpr int kMessagesPerTurn = 64;

}  // namespace

Intake::Intake(Shared& shared, Transport& transport, engine::Engine& engine)
    : engine_{&engine}, metrics_{&shared.metrics.engine} {
  const std::size_t bytes_max = shared.settings.market->limits.message_bytes;
  feeds_.reserve(shared.settings.feeds.size());
  for (const FeedSettings& feed : shared.settings.feeds) {
    feeds_.push_back({.settings = &feed,
                      .source = core::ensure_source(engine.core(), feed.name),
                      .metrics = &shared.metrics.feeds.at(feeds_.size()),
                      .socket = FeedSocket{transport, feed, bytes_max},
                      .decoder = PayloadDecoder{bytes_max},
                      .silent_at = Clock::now() + feed.stale_after});
  }
}

Intake::Taken Intake::take(Clock::time_point now) {
  Taken taken;
  for (Feed& feed : feeds_) {
    int count = 0;
    for (; count < kMessagesPerTurn; ++count) {
      const std::optional<FeedMessage> message = feed.socket.receive();
      if (!message) break;
      take_message(feed, *message);
    }
    if (count == 0) continue;
    taken.messages += count;
    taken.more_may_wait |= count == kMessagesPerTurn;
    feed.silent_at = now + feed.settings->stale_after;
    feed.metrics->messages.add(count);
    feed.metrics->last_heard.set(now);
    feed.metrics->stale.set(false);
  }
  return taken;
}

void Intake::take_message(Feed& feed, const FeedMessage& message) {
  if (message.jump.gap) {
    feed.metrics->gaps.add();
    feed.metrics->lost_messages.add(message.jump.lost);
    log_.warning("feed {}: a gap in its counter, {} messages lost", feed.settings->name,
                 message.jump.lost);
  }
  if (message.rejection) {
    reject(feed, *message.rejection);
    return;
  }
  feed.decoder.open(std::as_bytes(std::span{message.payload}));
  while (const Record* record = feed.decoder.next()) {
    const core::Outcome outcome = engine_->apply(feed.source, *record);
    if (outcome.rejection) {
      reject(feed, *outcome.rejection);
      continue;
    }
    feed.metrics->records.add();
    if (!outcome.numbered) feed.metrics->ignored.add();
    if (outcome.skipped) metrics_->snapshots_skipped.add();
  }
}

void Intake::reject(Feed& feed, const Rejection& rejection) {
  feed.metrics->reject(rejection.reason);
  log_.warning("feed {}: {}", feed.settings->name, rejection.message);
}

Clock::time_point Intake::check_silence(Clock::time_point now) {
  Clock::time_point next = Clock::time_point::max();
  for (Feed& feed : feeds_) {
    if (now >= feed.silent_at) {
      if (!feed.metrics->stale.value()) {
        log_.warning("feed {}: silent for {} s; its topics are stale", feed.settings->name,
                     std::chrono::duration<double>{feed.settings->stale_after}.count());
      }
      feed.metrics->stale.set(true);
      const bool has_spoken = feed.metrics->records.value() > 0 || !feed.settings->preload.empty();
      if (has_spoken && !engine_->core().sources[feed.source].silent) {
        engine_->apply(core::Change{core::Silence{feed.source}});
      }
      feed.socket.reconnect();
      feed.metrics->reconnects.add();
      feed.silent_at = now + feed.settings->stale_after;
    }
    next = std::min(next, feed.silent_at);
  }
  return next;
}

void Intake::add_poll_items(std::vector<zmq::pollitem_t>& items) {
  for (Feed& feed : feeds_) items.push_back({.socket = feed.socket.handle(), .events = ZMQ_POLLIN});
}

}  // namespace strikeflow::live
