#include "daemon/commands/check.hpp"
#include "daemon/commands/command.hpp"
#include "daemon/commands/keygen.hpp"
#include "daemon/commands/price.hpp"
#include "daemon/commands/verify.hpp"

namespace strikeflow {

std::vector<CommandEntry> all_commands() {
  std::vector<CommandEntry> commands;
  // demo

  // run, replay

  // feed

  commands.push_back(price_command());

  // tail, top, ctl

  // explain

  commands.push_back(verify_command());
  commands.push_back(keygen_command());

  commands.push_back(check_command());

  return commands;
}

}  // namespace strikeflow
