// What the readers of all encodings have in common: the latest record, and how one is rejected.
#include "protocol/decode/record_reader.hpp"

#include <cmath>
#include <iterator>

#include "protocol/text.hpp"

namespace strikeflow::decode {

RecordReader::RecordReader(std::string source) : source_{std::move(source)} {
  // Enough for any rejection, so that a flood of them allocates nothing.
  constexpr std::size_t kMessageBytes = 1024;
  shown_.reserve(kMessageBytes);
  message_.reserve(source_.size() + kMessageBytes);
}

std::string_view RecordReader::shown(std::string_view text) {
  shown_.clear();
  append_printable(shown_, text);
  return shown_;
}

const Record* RecordReader::reject_with(RejectReason reason, fmt::string_view cause,
                                        fmt::format_args args) {
  message_.clear();
  append_place(message_);
  message_ += ": ";
  fmt::vformat_to(std::back_inserter(message_), cause, args);
  return accept(Rejection{reason, message_});
}

std::string_view symbol_fault(std::string_view symbol) {
  static_assert(kSymbolBytesMax == 255);
  if (symbol.size() > kSymbolBytesMax) return "is over the limit of 255 bytes";
  return is_utf8(symbol) ? "" : "is not UTF-8";
}

void settle_levels(BookRecord& book) {
  Levels& levels = book.levels;
  for (std::size_t level = 0; level < kBookDepth; ++level) {
    if (std::isnan(levels.bid_px[level])) levels.bid_sz[level] = kMissing;
    if (std::isnan(levels.ask_px[level])) levels.ask_sz[level] = kMissing;
  }
  book.depth = depth_of(levels);
}

}  // namespace strikeflow::decode
