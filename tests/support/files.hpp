// Files that tests read and write.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "daemon/support/scratch_directory.hpp"

namespace strikeflow::testing {

// Ends the program with the status that ctest reports as skipped.
[[noreturn]] void skip_all(std::string_view reason);

// A file of the project. $STRIKEFLOW_SOURCE names its root where the tests have been moved.
std::filesystem::path source_file(std::string_view relative);

// A file under $STRIKEFLOW_TEST_DATA, which holds data/ and pricing/. Skips if there is no such
// folder, so only cases tagged [data] call it.
std::filesystem::path real_data(std::string_view relative);

std::string read_file(const std::filesystem::path& path);

using strikeflow::ScratchDirectory;

}  // namespace strikeflow::testing
