// The real program, and others, run as a user would. A test program that uses this depends on the
// target `strikeflow`.
#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "daemon/support/child_process.hpp"
#include "tests/support/files.hpp"

namespace strikeflow::testing {

// How long any wait lasts before it fails the test.
inline constexpr std::chrono::seconds kPatience{30};

// Asks again and again, and throws if kPatience passes first.
void wait_until(std::string_view what, const std::function<bool()>& holds);

// `strikeflow`, which is built beside the test programs, and then these arguments.
std::vector<std::string> strikeflow_command(std::vector<std::string> arguments);

struct ProcessOptions {
  std::string input;                     // all of its standard input
  std::vector<std::string> environment;  // NAME=VALUE
  std::filesystem::path directory;       // empty: the test's
};

// Its output goes to files, so it never waits for a reader. It is killed with this object.
class Process {
 public:
  explicit Process(std::vector<std::string> command, const ProcessOptions& options = {});

  [[nodiscard]] pid_t id() const { return child_->id(); }
  [[nodiscard]] bool running() const { return !child_->status(); }
  void signal(int number) const { child_->signal(number); }

  // Its exit status, or 128 plus the signal that ended it.
  int wait() const;  // NOLINT(*-use-nodiscard)

  // Standard output and standard error so far.
  [[nodiscard]] std::string out() const;
  [[nodiscard]] std::string err() const;

  // Both fail at once if it ends without the text.
  void wait_for_out(std::string_view text) const;
  void wait_for_err(std::string_view text) const;

 private:
  void wait_for_text(std::string_view file, std::string_view text) const;

  ScratchDirectory files_;
  std::unique_ptr<ChildProcess> child_;
};

struct Finished {
  int status;
  std::string out, err;
};

Finished run_to_end(std::vector<std::string> command, const ProcessOptions& options = {});

inline Finished run_strikeflow(std::vector<std::string> arguments,
                               const ProcessOptions& options = {}) {
  return run_to_end(strikeflow_command(std::move(arguments)), options);
}

}  // namespace strikeflow::testing
