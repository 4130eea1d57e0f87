// A record is either refused, with nothing changed, or numbered.
#pragma once

#include <optional>
#include <string_view>

#include "daemon/core/core.hpp"

namespace strikeflow::core {

Outcome refuse(Core& core, RejectReason reason, std::string_view symbol, std::string_view cause);

// Symbols and ids with no book and no contract take memory too.
std::optional<Outcome> refuse_new_name(Core& core, SourceId source, const RecordHeader& header,
                                       std::string_view symbol);

void end_silence(Core& core, SourceId source);

// Leaves the clocks alone.
inline Stamp number_only(Core& core, SourceId source, UnixNanos ts) {
  ++core.event;
  if (core.sources[source].silent) [[unlikely]]
    end_silence(core, source);
  return ts == kNoTime ? Stamp{.event = core.event} : Stamp{core.event, core.event, ts};
}

inline void set_clocks(Core& core, SourceId source, UnixNanos ts) {
  if (ts != kNoTime) core.now = core.sources[source].now = ts;
}

inline Stamp number_record(Core& core, SourceId source, UnixNanos ts) {
  set_clocks(core, source, ts);
  return number_only(core, source, ts);
}

}  // namespace strikeflow::core
