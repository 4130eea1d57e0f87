#pragma once

#include <string_view>

namespace strikeflow {

std::string_view version();

}  // namespace strikeflow
