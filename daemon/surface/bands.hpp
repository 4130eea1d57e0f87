// One expiry's quotes, restated as bounds on the time value of a European option now.
#pragma once

#include <span>
#include <vector>

#include "daemon/surface/carry.hpp"

namespace strikeflow::surface {

struct Band {
  double moneyness;
  double distance;
  double low, high;  // 0 and infinity for a side that says nothing
  double total_vol;  // at the mid; NaN unless both sides are there

  [[nodiscard]] bool two_sided() const { return total_vol > 0; }

  // Of the logarithms of both sides. A locked quote is not taken as exact.
  [[nodiscard]] double centre() const;
  [[nodiscard]] double half_spread() const;
};

// By strike. A quote keeps the vols that it had when it came, so neither early exercise nor a move
// of the underlying since then is left in its band. The quotes are usable and sorted.
std::vector<Band> make_bands(const Carry& carry, std::span<const Quote> quotes, Pricer& pricer);

// Whether they fix a level, a skew and a curvature.
bool enough_for_a_smile(std::span<const Band> bands);

// The total vol at the money, roughly, whatever a few wild quotes say.
double typical_total_vol(std::span<const Band> bands);

}  // namespace strikeflow::surface
