#include "daemon/settings/addresses.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <iomanip>
#include <string_view>
#include <system_error>

#include "daemon/support/errors.hpp"

namespace strikeflow {

std::string default_control_address() {
  const char* const directory = secure_getenv("XDG_RUNTIME_DIR");
  if (directory != nullptr && *directory == '/') {
    return fmt::format("ipc://{}/strikeflow.sock", directory);
  }
  return fmt::format("ipc:///tmp/strikeflow-{}.sock", geteuid());
}

std::string read_key_file(const std::filesystem::path& file) {
  constexpr int kKeySize = 40;
  constexpr std::string_view kZ85 =
      "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#";
  std::ifstream input{file};
  if (!input) {
    throw UsageError{fmt::format("cannot read the key file {}: {}", file.string(),
                                 std::generic_category().message(errno))};
  }
  std::string key;
  char more = 0;
  input >> std::setw(kKeySize) >> key;
  if (key.size() != kKeySize || key.find_first_not_of(kZ85) != std::string::npos || input >> more) {
    throw UsageError{fmt::format(
        "{} is no key file: it must hold 40 characters of Z85, as `strikeflow keygen` writes them",
        file.string())};
  }
  return key;
}

}  // namespace strikeflow
