// `strikeflow run`: the daemon.
#pragma once

#include "daemon/commands/command.hpp"

namespace strikeflow {

CommandEntry run_command();

}  // namespace strikeflow
