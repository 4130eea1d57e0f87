// The addresses that a configuration names, and the keys that guard them.
#pragma once

#include <filesystem>
#include <string>

namespace strikeflow {

// ipc://$XDG_RUNTIME_DIR/strikeflow.sock, or ipc:///tmp/strikeflow-UID.sock without that variable.
std::string default_control_address();

// A key file is one line: a CURVE key as 40 characters of Z85. Throws UsageError.
std::string read_key_file(const std::filesystem::path& file);

}  // namespace strikeflow
