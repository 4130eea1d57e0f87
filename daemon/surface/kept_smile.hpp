// The smile of an expiry whose quotes have become too few.
#pragma once

#include <span>

#include "daemon/surface/carry.hpp"
#include "daemon/surface/spline.hpp"

namespace strikeflow::surface {

// The same vol at each strike, at the forward and the time of `now`, on the shared knots.
Smile carried_to_now(const Smile& last, const Carry& now, const Spline& shared);

}  // namespace strikeflow::surface
