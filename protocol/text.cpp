// Text that came from outside: checking it, trimming it, and showing it safely.
#include "protocol/text.hpp"

#include <fmt/core.h>
#include <simdjson.h>

#include <algorithm>
#include <bit>
#include <iterator>

namespace strikeflow {
namespace {

// The length of the character that `text` starts with, or 0 if it must not be shown.
std::size_t showable_bytes(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  if (lead < 0x80) return lead >= 0x20 && lead != 0x7F ? 1 : 0;
  const std::string_view character = text.substr(0, std::countl_one(lead));
  const auto within = [character](std::string_view first, std::string_view last) {
    return character >= first && character <= last;
  };
  // C1 controls; line separators and direction overrides; direction isolates.
  // NOLINTBEGIN(misc-misleading-bidirectional): these are the characters to keep out.
  const bool control = within("\xC2\x80", "\xC2\x9F") || within("\xE2\x80\xA8", "\xE2\x80\xAE") ||
                       within("\xE2\x81\xA6", "\xE2\x81\xA9");
  // NOLINTEND(misc-misleading-bidirectional)
  return is_utf8(character) && !control ? character.size() : 0;
}

}  // namespace

bool is_utf8(std::string_view text) {
  const auto ascii = [](char letter) { return static_cast<unsigned char>(letter) < 0x80; };
  return std::ranges::all_of(text, ascii) || simdjson::validate_utf8(text);
}

bool equal_ignoring_case(std::string_view left, std::string_view right) {
  return std::ranges::equal(left, right, {}, to_lower, to_lower);
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
  const auto blank = [](char letter) {
    return letter == ' ' || (letter >= '\t' && letter <= '\r');
  };
  while (!text.empty() && (blank(text.front()) || text.starts_with(kNoBreakSpace))) {
    text.remove_prefix(blank(text.front()) ? 1 : kNoBreakSpace.size());
  }
  while (!text.empty() && (blank(text.back()) || text.ends_with(kNoBreakSpace))) {
    text.remove_suffix(blank(text.back()) ? 1 : kNoBreakSpace.size());
  }
  return text;
}

void append_printable(std::string& out, std::string_view text, std::size_t bytes_max) {
  std::size_t at = 0;
  while (at < text.size() && at < bytes_max) {
    if (const std::size_t bytes = showable_bytes(text.substr(at)); bytes > 0) {
      out += text.substr(at, bytes);
      at += bytes;
    } else {
      fmt::format_to(std::back_inserter(out), "\\x{:02x}", static_cast<unsigned char>(text[at++]));
    }
  }
  if (at < text.size()) out += "...";
}

std::string printable(std::string_view text, std::size_t bytes_max) {
  std::string out;
  append_printable(out, text, bytes_max);
  return out;
}

}  // namespace strikeflow
