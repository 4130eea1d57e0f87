#include "daemon/commands/check.hpp"
#include "daemon/commands/command.hpp"

namespace strikeflow {

std::vector<CommandEntry> all_commands() {
  std::vector<CommandEntry> commands;
  // demo

  // run, replay

  // feed

  // price

  // tail, top, ctl

  // explain

  // verify, keygen

  commands.push_back(check_command());

  return commands;
}

}  // namespace strikeflow
