// Plays recordings, or a journal, through an engine and writes its messages.
#pragma once

#include <cstdint>
#include <cstdio>
#include <string>
#include <vector>

#include "daemon/replay/playback.hpp"
#include "daemon/settings/settings.hpp"

namespace strikeflow::replay {

struct Request {
  std::vector<std::string> inputs;
  std::vector<std::string> topics;
  Cadence cadence;
  bool as_table = false;
  Settings settings;
  bool what_if = false;  // a journal takes the settings' market in place of its own
};

// Returns how many pieces of the input were rejected.
std::uint64_t replay(const Request& request, Backend backend, std::FILE* file);

}  // namespace strikeflow::replay
