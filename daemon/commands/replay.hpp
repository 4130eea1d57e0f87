// `strikeflow replay`: recordings or a journal through the engine, without sockets.
#pragma once

#include "daemon/commands/command.hpp"

namespace strikeflow {

CommandEntry replay_command();

}  // namespace strikeflow
