// Files that tests read and write.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace strikeflow::testing {

// Ends the program with the status that ctest reports as skipped.
[[noreturn]] void skip_all(std::string_view reason);

// A file of the project. $STRIKEFLOW_SOURCE names its root where the tests have been moved.
std::filesystem::path source_file(std::string_view relative);

// A file under $STRIKEFLOW_TEST_DATA, which holds data/ and pricing/. Skips if there is no such
// folder, so only cases tagged [data] call it.
std::filesystem::path real_data(std::string_view relative);

std::string read_file(const std::filesystem::path& path);

// A new directory, removed with all in it.
class ScratchDirectory {
 public:
  ScratchDirectory();
  ScratchDirectory(const ScratchDirectory&) = delete;
  ScratchDirectory& operator=(const ScratchDirectory&) = delete;
  ~ScratchDirectory();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  std::filesystem::path write(std::string_view name, std::string_view content);

 private:
  std::filesystem::path path_;
};

}  // namespace strikeflow::testing
