#include "daemon/support/version.hpp"

namespace strikeflow {

std::string_view version() { return STRIKEFLOW_VERSION; }

}  // namespace strikeflow
