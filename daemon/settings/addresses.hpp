// The addresses that a configuration names, and the keys that guard them.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace strikeflow {

// ipc://$XDG_RUNTIME_DIR/strikeflow.sock, or ipc:///tmp/strikeflow-UID.sock without that variable.
std::string default_control_address();

// Whether it is a CURVE key: 40 characters of Z85.
bool is_key(std::string_view text);

// A key file is one line, with a key. Throws UsageError.
std::string read_key_file(const std::filesystem::path& file);

}  // namespace strikeflow
