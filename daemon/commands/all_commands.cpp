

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
