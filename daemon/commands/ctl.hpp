// `strikeflow ctl`: sends one control request.
#pragma once

#include "daemon/commands/command.hpp"

namespace strikeflow {

CommandEntry ctl_command();

}  // namespace strikeflow
