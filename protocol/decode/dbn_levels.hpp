// Turns the levels of a DBN book into columns of doubles.
#pragma once

#include "protocol/records.hpp"

namespace strikeflow::decode {

// `wire` is kBookDepth of dbn::Level, at any alignment. A level without a price has no size either.
void convert_levels(const char* wire, Levels& levels);

}  // namespace strikeflow::decode
