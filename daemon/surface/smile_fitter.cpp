// The cost of a smile, and the descent on it.
#include "daemon/surface/smile_fitter.hpp"

#include <algorithm>
#include <cmath>

namespace strikeflow::surface {

// A miss of r half spreads costs r^2, and `wall` times the square of its excess over kWallStart.
// Past `saturation` that cost grows only as its root, or not at all once wild quotes are dropped.
struct SmileFitter::Stage {
  double wall;
  double saturation;
  bool drops_wild;
  double tolerance;  // the gain at which to stop
};

namespace {

constexpr double kKnotSpacing = 0.12;  // in standard deviations, near the money
constexpr double kWallStart = 0.7;
constexpr double kSmoothness = 0.5;
constexpr double kShapeMemory = 2;  // how far past the quotes the shape returns to the reference
constexpr double kWingStart = 1.5;  // in standard deviations: from here roughness is by ratios
constexpr double kOneSidedScale = 0.05;
constexpr double kLeastHalfSpread = 1e-6;
constexpr double kLowestShape = -14, kHighestShape = 7;
constexpr double kLongestStep = 3;
constexpr int kMostSteps = 40;
constexpr int kMostHalvings = 8;

// Every shared knot in the wings, and near the money only as many as this expiry can use.
std::vector<std::size_t> choose_knots(const Spline& shared, double total_vol) {
  const std::size_t middle = shared.size() / 2;
  const double spacing = kKnotSpacing * std::min(total_vol, -0.25 * shared.distance(0));
  std::vector<std::size_t> chosen{middle};
  for (std::size_t i = middle + 1; i < shared.size(); ++i) {
    const double gap = shared.distance(i) - shared.distance(chosen.back());
    if (gap >= spacing || i + 1 == shared.size()) chosen.push_back(i);
  }
  for (std::size_t i = chosen.size(); i-- > 1;) chosen.push_back(2 * middle - chosen[i]);
  std::ranges::sort(chosen);
  return chosen;
}

// The median of five neighbours.
double usual_half_spread(std::span<const double> half_spreads, std::size_t i) {
  std::array<double, 5> near{};
  const std::size_t count = std::min(near.size(), half_spreads.size());
  const std::size_t first = std::min(std::max<std::size_t>(i, 2) - 2, half_spreads.size() - count);
  const auto end =
      std::copy_n(half_spreads.begin() + static_cast<std::ptrdiff_t>(first), count, near.begin());
  std::nth_element(near.begin(), near.begin() + count / 2, end);
  return near[count / 2];
}

// A cost, with half of its derivative and of its curvature by the miss.
struct Penalty {
  double cost, slope, curvature;
};

template <class Stage, class Target>
Penalty penalty(const Stage& stage, const Target& target) {
  const double miss = target.miss;
  const double pull = target.bounds_below && target.bounds_above ? 1 : 0;
  const bool bounded = miss < 0 ? target.bounds_below : target.bounds_above;
  const double excess = std::abs(miss) - kWallStart;
  const double wall = bounded && excess > 0 ? std::max(stage.wall, 1 - pull) : 0;
  const double square = pull * miss * miss + wall * excess * excess;
  const double damping = 1 / (1 + square / stage.saturation);
  const bool drops = stage.drops_wild && target.may_be_wild;
  const double root = std::sqrt(damping);
  const double cost = drops ? square * damping : 2 * square * root / (1 + root);
  const double trust = target.weight * (drops ? damping * damping : root);
  return {target.weight * cost, trust * (pull * miss + wall * std::copysign(excess, miss)),
          trust * (pull + wall)};
}

}  // namespace

SmileFitter::SmileFitter(const Spline& shared, std::span<const Band> bands, double total_vol)
    : chosen_{choose_knots(shared, total_vol)},
      spline_{shared, chosen_},
      polygon_{spline_, total_vol},
      shape_(spline_.size()),
      step_(spline_.size()),
      slopes_(spline_.size()),
      change_(spline_.size()),
      trial_(spline_.size()) {
  to_shared_.reserve(shared.size());
  for (std::size_t i = 0; i < shared.size(); ++i) {
    to_shared_.push_back(spline_.coefficient_on(shared, i));
  }
  place_roughness(total_vol);
  add_targets(bands);
  // The first cost is convex in the misses, so it finds every part of the smile, and no quote
  // pulls harder than its neighbours. The last gets the fit inside and lets the wild quotes go.
  descend({.wall = 0, .saturation = 1, .drops_wild = false, .tolerance = 0.5});
  descend({.wall = 30, .saturation = 100, .drops_wild = true, .tolerance = 0.02});
}

void SmileFitter::fence_in(std::span<const Fence> fences) {
  bool crosses = false;
  for (const std::size_t i : chosen_) {
    const Fence& fence = fences[i];
    const double now = math::log(to_shared_[i].apply(polygon_.values()));
    const double margin = kWallStart * fence.slack;
    crosses = crosses || std::max(fence.low - now, now - fence.high) > 0.1 * fence.slack;
    const auto add = [&](double centre, bool below) {
      if (!std::isfinite(centre)) return;
      targets_.push_back({to_shared_[i], centre, 1 / fence.slack, 1, below, !below, false});
    };
    add(fence.low + margin, true);
    add(fence.high - margin, false);
  }
  if (!crosses) return;
  std::ranges::stable_sort(targets_, {}, [](const Target& target) { return target.stencil.first; });
  descend({.wall = 30, .saturation = 100, .drops_wild = true, .tolerance = 0.02});
}

std::vector<double> SmileFitter::values() const {
  std::vector<double> values;
  values.reserve(to_shared_.size());
  for (const Stencil& stencil : to_shared_) values.push_back(stencil.apply(polygon_.values()));
  return values;
}

void SmileFitter::add_targets(std::span<const Band> bands) {
  std::vector<double> half_spreads;
  for (const Band& band : bands) {
    Target target{spline_.value_at(band.moneyness), 0,   1 / kOneSidedScale, 1, band.low > 0,
                  std::isfinite(band.high),         true};
    // A lone side is a wall that starts just inside it.
    const double margin = (kWallStart + 0.05) * kOneSidedScale;
    if (band.two_sided()) {
      half_spreads.push_back(std::max(0.5 * math::log(band.high / band.low), kLeastHalfSpread));
      target.centre = math::log(std::sqrt(band.low) * std::sqrt(band.high));
      target.inverse_scale = 1 / half_spreads.back();
    } else if (target.bounds_below) {
      target.centre = math::log(band.low) + margin;
    } else {
      target.centre = math::log(band.high) - margin;
    }
    targets_.push_back(target);
  }
  // A quote much closer than its neighbours must not pull harder than they do: it may be wild.
  std::size_t next = 0;
  for (Target& target : targets_) {
    if (!target.bounds_below || !target.bounds_above) continue;
    target.weight = std::min(half_spreads[next] / usual_half_spread(half_spreads, next), 1.0);
    ++next;
  }
}

// The roughness is the shape's second derivative, less a pull towards 0, along asinh(distance).
void SmileFitter::place_roughness(double total_vol) {
  std::vector<double> places;
  for (std::size_t i = 0; i < spline_.size(); ++i) {
    const double z = spline_.distance(i) / (kWingStart * total_vol);
    places.push_back(std::copysign(math::log(std::abs(z) + std::sqrt(z * z + 1)), z));
  }
  for (std::size_t i = 0; i < places.size(); ++i) {
    const double below = i > 0 ? places[i] - places[i - 1] : 0;
    const double above = i + 1 < places.size() ? places[i + 1] - places[i] : 0;
    const double cell = 0.5 * (below + above);
    const double scale = std::sqrt(kSmoothness / cell);
    const double left = below > 0 ? scale / below : 0;
    const double right = above > 0 ? scale / above : 0;
    roughness_.push_back(
        {left, -left - right - scale * cell / (kShapeMemory * kShapeMemory), right});
  }
}

void SmileFitter::descend(const Stage& stage) {
  double cost = evaluate(stage, shape_);
  for (int count = 0; count < kMostSteps; ++count) {
    find_step(stage);
    double longest = 0;
    for (const double step : step_) longest = std::max(longest, std::abs(step));
    double length = std::min(kLongestStep / longest, 1.0);
    double trial_cost = INFINITY;
    for (int halving = 0; halving < kMostHalvings && !(trial_cost < cost); ++halving) {
      for (std::size_t i = 0; i < shape_.size(); ++i) {
        trial_[i] = std::clamp(shape_[i] + length * step_[i], kLowestShape, kHighestShape);
      }
      trial_cost = evaluate(stage, trial_);
      length *= 0.5;
    }
    if (!(trial_cost < cost)) {
      polygon_.set_shape(shape_);
      return;
    }
    shape_.swap(trial_);
    const double gain = cost - trial_cost;
    cost = trial_cost;
    if (gain < stage.tolerance * 2 * length) return;
  }
}

double SmileFitter::evaluate(const Stage& stage, std::span<const double> shape) {
  polygon_.set_shape(shape);
  double cost = 0;
  for (std::size_t i = 0; i < shape.size(); ++i) {
    const double rough = roughness(i, shape);
    cost += rough * rough;
  }
  for (Target& target : targets_) {
    target.value = target.stencil.apply(polygon_.values());
    target.miss = (math::log(target.value) - target.centre) * target.inverse_scale;
    cost += penalty(stage, target).cost;
  }
  return cost;
}

double SmileFitter::roughness(std::size_t i, std::span<const double> shape) const {
  const auto& [left, own, right] = roughness_[i];
  return (i > 0 ? left * shape[i - 1] : 0) + own * shape[i] +
         (i + 1 < shape.size() ? right * shape[i + 1] : 0);
}

void SmileFitter::add_roughness_row(std::size_t i) {
  const std::size_t first = std::max<std::size_t>(i, 2) - 2;
  BandedLeastSquares::Row row{};
  // Indices below 0 wrap around, and so fail the same test as those past the end.
  for (std::size_t j = 0; j < 3; ++j) {
    const std::size_t shape = i + j - 1;
    if (shape >= shape_.size()) continue;
    for (std::size_t k = 0; k < 3; ++k) {
      const std::size_t value = shape + k - 1;
      if (value < shape_.size()) row[value - first] += roughness_[i][j] * slopes_[shape][k];
    }
  }
  system_.add(first, row, -roughness(i, shape_), 1);
}

void SmileFitter::add_target_row(const Stage& stage, const Target& target) {
  const Penalty here = penalty(stage, target);
  if (!(here.curvature > 0)) return;
  const Stencil& stencil = target.stencil;
  const double scale = target.inverse_scale / target.value;
  BandedLeastSquares::Row row{};
  for (std::size_t j = 0; j < stencil.weights.size(); ++j) {
    row[j] = stencil.weights[j] * polygon_.values()[stencil.first + j] * scale;
  }
  system_.add(stencil.first, row, -here.slope / here.curvature, here.curvature);
}

void SmileFitter::find_step(const Stage& stage) {
  const std::size_t size = shape_.size();
  for (std::size_t i = 0; i < size; ++i) slopes_[i] = polygon_.shape_slopes(i);
  system_.reset(size);
  auto target = targets_.begin();
  for (std::size_t i = 0; i < size; ++i) {
    add_roughness_row(i);
    for (; target != targets_.end() && target->stencil.first + 2 <= i; ++target) {
      add_target_row(stage, *target);
    }
  }
  system_.solve(change_);
  for (std::size_t i = 0; i < size; ++i) {
    step_[i] = (i > 0 ? slopes_[i][0] * change_[i - 1] : 0) + slopes_[i][1] * change_[i] +
               (i + 1 < size ? slopes_[i][2] * change_[i + 1] : 0);
  }
}

}  // namespace strikeflow::surface
