// A program that this one has started, and that cannot outlive it.
#pragma once

#include <sys/types.h>
#include <unistd.h>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace strikeflow {

struct ChildOptions {
  int input = STDIN_FILENO;
  int output = STDOUT_FILENO;
  int errors = STDERR_FILENO;
  std::vector<std::string> environment;  // NAME=VALUE, over this program's own
  std::filesystem::path directory;       // empty: this program's
};

// The child has a session of its own, so a terminal's Ctrl-C reaches the parent alone. It gets
// SIGTERM when the thread that started it ends, however that happens.
class ChildProcess {
 public:
  // A program without a slash is looked for in $PATH. One that cannot be run exits with 127.
  ChildProcess(std::vector<std::string> command, const ChildOptions& options);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();  // kills it if it still runs

  [[nodiscard]] pid_t id() const { return id_; }

  // Does nothing once it has ended.
  void signal(int number);

  // Its exit status, or 128 plus the signal that ended it. `status` does not wait.
  std::optional<int> status();
  int wait();

 private:
  void collect(int flags);

  pid_t id_;
  std::optional<int> status_;
};

// The file of the running program.
std::filesystem::path own_program();

}  // namespace strikeflow
