#include "tests/support/files.hpp"

#include <cstdlib>
#include <fstream>
#include <iostream>
#include <sstream>
#include <stdexcept>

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

}  // namespace strikeflow::testing
