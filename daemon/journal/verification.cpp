#include "daemon/journal/verification.hpp"

#include <tuple>

namespace strikeflow {

JournalVerification verify_journal(const std::filesystem::path& path, Disk& disk) {
  JournalVerification found;
  std::optional<JournalReader> reader;
  try {
    reader.emplace(path, JournalReader::From::oldest_checkpoint, disk);
    if (reader->take_checkpoint()) found.first_checkpoint = reader->last_event();
    // Each checkpoint as soon as its segment is reached, before a running daemon deletes it.
    std::size_t checked = 1;
    for (bool more = true; more;) {
      found.last_good_event = reader->last_event();
      more = reader->next().has_value();
      for (; checked < reader->segments_read().size(); ++checked) {
        const SegmentReader segment{reader->segments_read()[checked], disk};
        if (segment.has_checkpoint()) std::ignore = segment.read_checkpoint();
      }
    }
    found.torn_tail = reader->torn_tail();
  } catch (const JournalError& error) {
    found.damage = error.what();
  }
  if (reader) found.segments = reader->segments_read().size();
  return found;
}

}  // namespace strikeflow
