// Numbered events as the bytes of a journal's entries, and back.
#pragma once

#include <cstddef>
#include <span>
#include <variant>
#include <vector>

#include "daemon/core/changes.hpp"
#include "protocol/records.hpp"

namespace strikeflow::core {

struct SourcedRecord {
  SourceId source = 0;
  Record record;
};

using Event = std::variant<SourcedRecord, Change>;

// These two replace what `out` holds. The record is of a kind that the core numbers.
void encode(SourceId source, const Record& record, std::vector<std::byte>& out);
void encode(const Change& change, std::vector<std::byte>& out);

// A record's text points into `bytes`. Throws std::runtime_error if they are no event.
Event decode_event(std::span<const std::byte> bytes);

}  // namespace strikeflow::core
