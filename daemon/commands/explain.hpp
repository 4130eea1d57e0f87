// `strikeflow explain`: every input behind one past price.
#pragma once

#include "daemon/commands/command.hpp"

namespace strikeflow {

CommandEntry explain_command();

}  // namespace strikeflow
