#include "tests/support/program.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include <thread>

#include "daemon/support/descriptor.hpp"

namespace strikeflow::testing {

void wait_until(std::string_view what, const std::function<bool()>& holds) {
  const auto deadline = std::chrono::steady_clock::now() + kPatience;
  while (!holds()) {
    if (std::chrono::steady_clock::now() > deadline) {
      throw std::runtime_error{fmt::format("waited in vain for {}", what)};
    }
    std::this_thread::sleep_for(std::chrono::milliseconds{2});
  }
}

std::vector<std::string> strikeflow_command(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), own_program().replace_filename("strikeflow"));
  return arguments;
}

Process::Process(std::vector<std::string> command, const ProcessOptions& options) {
  const auto opened = [this](std::string_view name, std::string_view content) {
    return Descriptor{open(files_.write(name, content).c_str(), O_RDWR | O_CLOEXEC),
                      "cannot open a scratch file"};
  };
  const Descriptor input = opened("in", options.input);
  const Descriptor output = opened("out", "");
  const Descriptor errors = opened("err", "");
  // A program that falls back on its default control socket must not find the user's own daemon.
  std::vector<std::string> environment = options.environment;
  environment.push_back("XDG_RUNTIME_DIR=" + files_.path().string());
  child_ = std::make_unique<ChildProcess>(
      std::move(command),
      ChildOptions{input.get(), output.get(), errors.get(), environment, options.directory});
}

int Process::wait() const {
  wait_until("a program to end", [this] { return !running(); });
  return child_->wait();
}

std::string Process::out() const { return read_file(files_.path() / "out"); }

std::string Process::err() const { return read_file(files_.path() / "err"); }

void Process::wait_for_out(std::string_view text) const { wait_for_text("out", text); }

void Process::wait_for_err(std::string_view text) const { wait_for_text("err", text); }

void Process::wait_for_text(std::string_view file, std::string_view text) const {
  wait_until(text, [&] {
    const bool ended = !running();
    if (read_file(files_.path() / file).find(text) != std::string::npos) return true;
    if (ended) throw std::runtime_error{fmt::format("it ended without \"{}\": {}", text, err())};
    return false;
  });
}

Finished run_to_end(std::vector<std::string> command, const ProcessOptions& options) {
  const Process process{std::move(command), options};
  const int status = process.wait();
  return {status, process.out(), process.err()};
}

}  // namespace strikeflow::testing
