#include "daemon/replay/past_price.hpp"

#include <fmt/core.h>

#include <optional>
#include <span>
#include <variant>
#include <vector>

#include "daemon/engine/recovery.hpp"
#include "daemon/replay/playback.hpp"
#include "daemon/support/errors.hpp"

namespace strikeflow::replay {
namespace {

void play_until(engine::Engine& engine, std::span<const std::filesystem::path> segments,
                UnixNanos time) {
  for (const std::filesystem::path& path : segments) {
    SegmentReader segment{path, system_disk()};
    if (!segment.is_whole()) return;
    while (const auto entry = segment.next()) {
      const core::Event event = core::decode_event(entry->bytes);
      const auto* sourced = std::get_if<core::SourcedRecord>(&event);
      if (sourced != nullptr && market_time(sourced->record) > time) return;
      engine::apply_journalled_event(engine, event, entry->event);
    }
  }
}

// Not Core::now, which a definition from long ago can set back.
bool has_market_data_after(const core::Core& core, UnixNanos time) {
  for (const auto& [symbol, instrument] : core.directory.instruments()) {
    if (instrument.tape && instrument.tape->latest.ts > time) return true;
  }
  for (const auto& chain : core.chains) {
    for (const auto& [symbol, series] : chain->series) {
      if (series->quoted.ts > time) return true;
    }
  }
  return false;
}

}  // namespace

engine::Explanation explain_past(const std::filesystem::path& journal, std::string_view option,
                                 UnixNanos time) {
  const std::vector<std::filesystem::path> segments = journal_segments(journal);
  const auto ticker = kernels::make_ticker(Backend::cpu, kernels::Dispatch::launch);
  // From the newest checkpoint that will do, so that a long journal is no slower than a short one.
  for (std::size_t index = segments.size(); index-- > 0;) {
    const SegmentReader segment{segments[index], system_disk()};
    if (!segment.has_checkpoint()) continue;
    engine::Engine engine{*ticker, segment.read_checkpoint()};
    if (has_market_data_after(engine.core(), time)) continue;
    play_until(engine, std::span{segments}.subspan(index), time);
    return engine::explain(engine.core(), option);
  }
  throw UsageError{
      fmt::format("{}: the journal begins after {}", journal.string(), format_time(time))};
}

}  // namespace strikeflow::replay
