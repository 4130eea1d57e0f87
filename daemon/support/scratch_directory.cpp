#include "daemon/support/scratch_directory.hpp"

#include <cstdlib>
#include <fstream>
#include <string>
#include <system_error>

namespace strikeflow {

ScratchDirectory::ScratchDirectory() {
  std::string pattern = std::filesystem::temp_directory_path() / "strikeflow-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) {
    throw std::system_error{errno, std::generic_category(), "cannot make " + pattern};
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
  if (!(std::ofstream{file, std::ios::binary} << content << std::flush)) {
    throw std::system_error{errno, std::generic_category(), "cannot write " + file.string()};
  }
  return file;
}

}  // namespace strikeflow
