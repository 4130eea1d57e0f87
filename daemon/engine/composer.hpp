// Decides what a tick computes: it fills a frame, and adds the frame's work to the ticker's batch.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "daemon/engine/engine.hpp"
#include "daemon/engine/frame.hpp"

namespace strikeflow::engine {

// A walk over the current state of every wanted topic, a frame at a time. Events may come between.
struct Sweep {
  Interest interest;
  std::size_t tape = 0;
  std::size_t chain = 0;
  std::size_t portfolio = 0;
  std::string symbol;    // the next in the chain or the portfolio
  bool blocked = false;  // until a preparation has been installed
  bool finished = false;
};

class Composer {
 public:
  enum class Strips : std::uint8_t {
    prepared_here,
    // A topic whose strip is missing is put off, and the strip is asked for in `requests`.
    requested,
  };

  Composer(Engine& engine, Strips strips);

  // Adds what was touched up to `event` and is wanted, until the frame is large enough. Returns
  // whether that was all.
  bool add_touched(Frame& frame, const Interest& interest, std::uint64_t event);

  // Adds only the topics that were put off and now have their strips. Returns the same.
  bool add_owed(Frame& frame, const Interest& interest);

  void add_swept(Frame& frame, Sweep& sweep);

  // Forgets what was touched, for when nobody listens.
  void drop_touched() { core_->touched.clear(); }

  std::vector<Preparation>& requests() { return requests_; }

 private:
  // Which topics of a group to add: those with an event past `after`, or else all.
  struct Selection {
    const Interest& interest;
    std::optional<std::uint64_t> after;

    [[nodiscard]] bool has(const core::Stamp& stamp) const {
      return !after || stamp.event > *after;
    }
  };

  void begin(Frame& frame);
  [[nodiscard]] bool has_room() const;
  bool sweep_chains(Sweep& sweep);
  bool sweep_portfolios(Sweep& sweep);

  void add_group(core::TopicGroup& group, const Selection& selection);
  void add_books(const core::Tape& tape, const Selection& selection);
  void add_series(core::Series& series, const Selection& selection);
  void add_chain(core::Slice& slice, const Selection& selection);
  void add_surface(core::Slice& slice, const Selection& selection);
  void add_risk(core::Risk& risk, const Selection& selection);
  PricedListing add_jobs(const StripCache& cache, const core::SliceState& state,
                         std::span<const double> underlying_shifts);

  Encodings wanted(std::string_view type, core::Slice& slice, const Interest& interest);
  bool is_ready(core::Series& series, const Interest& interest);
  bool is_ready(core::Risk& risk);
  bool is_ready(std::shared_ptr<StripCache>& cache, core::TopicGroup& group,
                const std::shared_ptr<const core::Listing>& listing, const core::Slice& slice,
                const core::SliceState& state);

  core::Core* core_;
  kernels::Ticker* ticker_;
  Strips strips_;
  std::vector<Preparation> requests_;

  Frame* frame_ = nullptr;
  std::uint64_t frame_number_ = 0;
  std::uint32_t books_read_ = 0;
  std::string path_;
};

}  // namespace strikeflow::engine
