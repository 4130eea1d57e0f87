#include "daemon/commands/check.hpp"
#include "daemon/commands/command.hpp"
#include "daemon/commands/ctl.hpp"
#include "daemon/commands/demo.hpp"
#include "daemon/commands/feed.hpp"
#include "daemon/commands/keygen.hpp"
#include "daemon/commands/price.hpp"
#include "daemon/commands/tail.hpp"
#include "daemon/commands/top.hpp"
#include "daemon/commands/verify.hpp"

namespace strikeflow {

std::vector<CommandEntry> all_commands() {
  std::vector<CommandEntry> commands;
  commands.push_back(demo_command());

  // run, replay

  commands.push_back(feed_command());

  commands.push_back(price_command());

  commands.push_back(tail_command());
  commands.push_back(top_command());
  commands.push_back(ctl_command());

  // explain

  commands.push_back(verify_command());
  commands.push_back(keygen_command());

  commands.push_back(check_command());

  return commands;
}

}  // namespace strikeflow
