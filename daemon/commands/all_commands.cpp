#include "daemon/commands/check.hpp"
#include "daemon/commands/command.hpp"
#include "daemon/commands/ctl.hpp"
#include "daemon/commands/demo.hpp"
#include "daemon/commands/explain.hpp"
#include "daemon/commands/feed.hpp"
#include "daemon/commands/keygen.hpp"
#include "daemon/commands/price.hpp"
#include "daemon/commands/replay.hpp"
#include "daemon/commands/run.hpp"
#include "daemon/commands/tail.hpp"
#include "daemon/commands/top.hpp"
#include "daemon/commands/verify.hpp"

namespace strikeflow {

std::vector<CommandEntry> all_commands() {
  std::vector<CommandEntry> commands;
  for (const auto make :
       {demo_command, run_command, replay_command, feed_command, price_command, tail_command,
        top_command, ctl_command, explain_command, verify_command, keygen_command, check_command}) {
    commands.push_back(make());
  }
  return commands;
}

}  // namespace strikeflow
