#include "tests/support/files.hpp"

#include <cstdlib>
#include <fstream>
#include <iostream>
#include <sstream>
#include <system_error>

namespace strikeflow::testing {

void skip_all(std::string_view reason) {
  constexpr int kSkipped = 77;
  std::cout << "skipped: " << reason << '\n' << std::flush;
  std::_Exit(kSkipped);
}

std::filesystem::path source_file(std::string_view relative) {
  const char* root = std::getenv("STRIKEFLOW_SOURCE");
  return std::filesystem::path{root != nullptr ? root : STRIKEFLOW_SOURCE_DIR} / relative;
}

std::filesystem::path real_data(std::string_view relative) {
  const char* root = std::getenv("STRIKEFLOW_TEST_DATA");
  if (root == nullptr || !std::filesystem::is_directory(root)) {
    skip_all("STRIKEFLOW_TEST_DATA names no folder of real data");
  }
  return std::filesystem::path{root} / relative;
}

std::string read_file(const std::filesystem::path& path) {
  const std::ifstream file{path, std::ios::binary};
  if (!file) throw std::runtime_error{"cannot read " + path.string()};
  std::ostringstream content;
  content << file.rdbuf();
  return std::move(content).str();
}

ScratchDirectory::ScratchDirectory() {
  std::string pattern = std::filesystem::temp_directory_path() / "strikeflow-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) {
    throw std::system_error{errno, std::generic_category(), pattern};
  }
  path_ = pattern;
}

ScratchDirectory::~ScratchDirectory() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path ScratchDirectory::write(std::string_view name, std::string_view content) {
  std::filesystem::path file = path_ / name;
  std::filesystem::create_directories(file.parent_path());
  std::ofstream{file, std::ios::binary} << content;
  return file;
}

}  // namespace strikeflow::testing
