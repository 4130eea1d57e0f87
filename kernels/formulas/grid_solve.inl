// Solves a grid by finite differences, one layer of one option to a lane.
//
// In space the scheme is Numerov's, of the fourth order on three points. In time it is a two-stage
// implicit Runge-Kutta method that damps every kink. Exercise is projected during the back
// substitution (Brennan and Schwartz), from both ends where it lies between two boundaries.

// What the solver keeps for each node.
enum class Slot : std::uint8_t {
  forward,
  mass_before,
  mass_after,
  spread_before,
  spread_after,
  value,
  stage,
  swept,
  bound,  // what the sweep from the other end gave
  pivot,  // this and the next two again, for that sweep
  lower,
  upper,
};
inline constexpr std::size_t kSlots = static_cast<std::size_t>(Slot::upper) + 4;

inline constexpr std::size_t kWorkNumbers = kSlots * kGridNodes;

// One layer to solve, and where it goes.
struct GridJob {
  const GridTerms* terms;
  GridLayer layer;
  Grid* grid;
};

template <class Real, class NumberAt>
STRIKEFLOW_INLINE Real of_each_lane(const NumberAt& number_at) {
  double numbers[kLaneCount<Real>];
  for (std::size_t lane = 0; lane < kLaneCount<Real>; ++lane) numbers[lane] = number_at(lane);
  return load<Real>(numbers);
}

// The jobs share their window, their ex-dates and their pace. Each number of the work space is
// followed by those of the other lanes, `stride` in all.
template <class Real>
class GridSolver {
 public:
  STRIKEFLOW_INLINE GridSolver(Accuracy accuracy, const GridJob* jobs,
                               const DividendBeforeExpiry* dividends, double* work,
                               std::size_t stride)
      : scheme_{grid_scheme(accuracy)},
        jobs_{jobs},
        dividends_{dividends},
        work_{work},
        stride_{stride} {}

  STRIKEFLOW_INLINE void solve() {
    const GridTerms& shared = *jobs_[0].terms;
    lay_out();
    for (std::size_t node = 0; node < scheme_.nodes; ++node) put(Slot::value, node, Real(kNoValue));
    exercise(exercise_line(sign_, rate_, yield_, 0));

    // Legs end at each ex-date, then at each of the window's three levels.
    double years = 0;
    for (std::size_t leg = 0; leg < shared.dividend_count + 3; ++leg) {
      const bool pays = leg < shared.dividend_count;
      const double end = pays ? dividends_[shared.first_dividend + leg].years_before_expiry
                              : level_years(shared.window, leg - shared.dividend_count);
      if (end > years) advance(years, end, leg <= shared.dividend_count);
      years = end;
      if (pays) {
        pay_dividend(leg, years);
        exercise(early_exercise(years));
      } else {
        keep_level(leg - shared.dividend_count);
      }
    }
  }

 private:
  static constexpr double kReach = 16;        // of the grid either way, in log price
  static constexpr double kNoValue = 1e-100;  // keeps subnormal numbers out of the far tails
  static constexpr double kStage = 1 - kRootTwo / 2;

  STRIKEFLOW_INLINE double* place(Slot slot, std::size_t node, bool reversed = false) const {
    const std::size_t index = static_cast<std::size_t>(slot) + (reversed ? 3 : 0);
    return work_ + (node * kSlots + index) * stride_;
  }
  STRIKEFLOW_INLINE Real get(Slot slot, std::size_t node, bool reversed = false) const {
    return load<Real>(place(slot, node, reversed));
  }
  STRIKEFLOW_INLINE void put(Slot slot, std::size_t node, const Real& value,
                             bool reversed = false) const {
    store(value, place(slot, node, reversed));
  }

  STRIKEFLOW_INLINE Real term(double SolvedTerms::* field) const {
    return of_each_lane<Real>([&](std::size_t lane) { return jobs_[lane].terms->*field; });
  }

  // In strikes.
  STRIKEFLOW_INLINE Real dividend(std::size_t index) const {
    return of_each_lane<Real>([&](std::size_t lane) {
      const GridTerms& terms = *jobs_[lane].terms;
      return dividends_[terms.first_dividend + index].amount / terms.strike;
    });
  }

  // Nodes are dense from the strike to where the carry and the dividends move its kink. An option's
  // layers share them.
  STRIKEFLOW_INLINE void choose_map(const Real& rate, const Real& vol) {
    const GridTerms& shared = *jobs_[0].terms;
    Real paid(1);
    for (std::size_t index = 0; index < shared.dividend_count; ++index) paid += dividend(index);
    const Real carry = (rate - yield_) * shared.window.last;
    const Real low = min(carry, Real(0));
    const Real high = max(carry, Real(0)) + log(paid);
    const Real spread = min(vol * sqrt(shared.window.last), Real(1.5));
    map_.centre = 0.5 * (low + high);
    map_.width = max(max(spread, 0.5 * (high - low)), Real(1e-5));
    map_.spacing =
        sign_ * unstretch(kReach / map_.width) / (0.5 * static_cast<double>(scheme_.nodes - 1));
  }

  STRIKEFLOW_INLINE void lay_out() {
    sign_ = of_each_lane<Real>([&](std::size_t lane) { return sign_of(jobs_[lane].terms->right); });
    american_ = of_each_lane<Real>([&](std::size_t lane) {
                  return jobs_[lane].terms->style == Style::american ? 1.0 : 0.0;
                }) > 0.0;
    const Real rate = term(&SolvedTerms::rate);
    yield_ = term(&SolvedTerms::yield);
    const Real earned = select(sign_ < 0.0, rate, yield_);
    two_sided_ = american_ && earned < 0.0 && select(sign_ < 0.0, yield_, rate) < earned;
    choose_map(rate, term(&SolvedTerms::vol));
    rate_ = rate + of_each_lane<Real>([&](std::size_t lane) {
              return jobs_[lane].layer == GridLayer::rho ? kRateNudge : 0.0;
            });
    const Real vol = of_each_lane<Real>([&](std::size_t lane) {
      const double own = jobs_[lane].terms->vol;
      return jobs_[lane].layer == GridLayer::vega ? own + vol_nudge(own) : own;
    });

    const double middle = 0.5 * static_cast<double>(scheme_.nodes - 1);
    for (std::size_t node = 0; node < scheme_.nodes; ++node) {
      const Real widths = stretch(map_.spacing * (static_cast<double>(node) - middle));
      put(Slot::forward, node, exp(fma(map_.width, widths, map_.centre)));
    }
    for (std::size_t node = 1; node + 1 < scheme_.nodes; ++node) weigh(node, vol * vol);
  }

  // The node's equation: a weighted sum of three rates of change is a second difference.
  STRIKEFLOW_INLINE void weigh(std::size_t node, const Real& variance) const {
    const Real here = get(Slot::forward, node);
    const Real before = get(Slot::forward, node - 1) / here;
    const Real after = get(Slot::forward, node + 1) / here;
    const Real back = 1.0 - before;
    const Real ahead = after - 1.0;
    const Real over_back = 1.0 / (back * (back + ahead));
    const Real over_ahead = 1.0 / (ahead * (back + ahead));
    // Between nodes this far apart, Numerov's weights would be unstable.
    const Real sixth = select(max(before, after) < 1.5, Real(1.0 / 6), Real(0));
    const Real mass_before = sixth * fma(-ahead * ahead, over_back, Real(1));
    const Real mass_after = sixth * fma(-back * back, over_ahead, Real(1));
    const Real over_own = 1.0 / (1.0 - mass_before - mass_after);
    put(Slot::mass_before, node, over_own * mass_before / (before * before));
    put(Slot::mass_after, node, over_own * mass_after / (after * after));
    put(Slot::spread_before, node, over_own * variance * over_back);
    put(Slot::spread_after, node, over_own * variance * over_ahead);
  }

  STRIKEFLOW_INLINE ExerciseLine<Real> early_exercise(double years) const {
    const ExerciseLine<Real> line = exercise_line(sign_, rate_, yield_, years);
    return {select(american_, line.slope, Real(0)), select(american_, line.intercept, Real(-1))};
  }

  // A sweep visits the inner nodes in order, or in reverse. The two ends never diffuse.
  STRIKEFLOW_INLINE std::size_t visited(std::size_t turn, bool reversed) const {
    return reversed ? scheme_.nodes - 1 - turn : turn;
  }

  template <bool kReversed>
  STRIKEFLOW_INLINE void factor(double step) const {
    Real upper(0);
    put(Slot::upper, visited(0, kReversed), upper, kReversed);
    STRIKEFLOW_LOAD_AHEAD
    for (std::size_t turn = 1; turn + 1 < scheme_.nodes; ++turn) {
      const std::size_t node = visited(turn, kReversed);
      const Real spread_before = step * get(Slot::spread_before, node);
      const Real spread_after = step * get(Slot::spread_after, node);
      const Real before = get(Slot::mass_before, node) - spread_before;
      const Real after = get(Slot::mass_after, node) - spread_after;
      const Real& met = kReversed ? after : before;
      const Real pivot = 1.0 / fma(-met, upper, spread_before + spread_after + 1.0);
      upper = (kReversed ? before : after) * pivot;
      put(Slot::pivot, node, pivot, kReversed);
      put(Slot::lower, node, -met * pivot, kReversed);
      put(Slot::upper, node, -upper, kReversed);
    }
  }

  // One implicit stage from `source`. It calls `settle(node, unbounded)` from the last node back,
  // and goes on with the value that this returns.
  template <bool kReversed, class Settle>
  STRIKEFLOW_INLINE void sweep(Slot source, const Settle& settle) const {
    Real passed = get(source, visited(0, kReversed));
    Real here = get(source, visited(1, kReversed));
    Real swept = passed;
    put(Slot::swept, visited(0, kReversed), swept);
    STRIKEFLOW_LOAD_AHEAD
    for (std::size_t turn = 1; turn + 1 < scheme_.nodes; ++turn) {
      const std::size_t node = visited(turn, kReversed);
      const Real next = get(source, visited(turn + 1, kReversed));
      const Real mass = fma(get(Slot::mass_before, node), kReversed ? next : passed,
                            fma(get(Slot::mass_after, node), kReversed ? passed : next, here));
      swept =
          fma(get(Slot::lower, node, kReversed), swept, get(Slot::pivot, node, kReversed) * mass);
      put(Slot::swept, node, swept);
      passed = here;
      here = next;
    }
    Real settled = settle(visited(scheme_.nodes - 1, kReversed), here);
    STRIKEFLOW_LOAD_AHEAD
    for (std::size_t turn = 1; turn < scheme_.nodes; ++turn) {
      const std::size_t node = visited(turn, !kReversed);
      settled =
          settle(node, fma(get(Slot::upper, node, kReversed), settled, get(Slot::swept, node)));
    }
  }

  // The first stage leaves its result, carried on to the end of the step, as the second's source.
  STRIKEFLOW_INLINE void take_stage(bool first, double years) const {
    const ExerciseLine<Real> line = early_exercise(years);
    const Slot source = first ? Slot::value : Slot::stage;
    const bool bounded = any(two_sided_);
    if (bounded) {
      sweep<true>(source, [&](std::size_t node, const Real& unbounded) {
        const Real exercised = height_at(line, get(Slot::forward, node));
        const Real value = max(unbounded, exercised);
        put(Slot::bound, node, select(two_sided_, value, exercised));
        return value;
      });
    }
    sweep<false>(source, [&](std::size_t node, const Real& unbounded) {
      const Real value = max(
          unbounded, bounded ? get(Slot::bound, node) : height_at(line, get(Slot::forward, node)));
      if (first) {
        const Real old = get(Slot::value, node);
        put(Slot::stage, node, fma(Real((1 - kStage) / kStage), value - old, old));
      } else {
        put(Slot::value, node, value);
      }
      return value;
    });
  }

  // A leg that starts from a kink has steps that grow with the root of the time.
  STRIKEFLOW_INLINE void advance(double from, double to, bool from_kink) const {
    const int blocks = from_kink ? scheme_.blocks : 1;
    const GridTerms& shared = *jobs_[0].terms;
    const int extra =
        static_cast<int>(scheme_.extra_steps * pace_of(shared) * sqrt(min(to - from, 100.0)));
    // With no dividends, the leg from expiry is all that there is to pay for.
    const int effort = shared.dividend_count == 0 ? 3 : 1;
    const int steps = from_kink ? effort * (scheme_.steps + extra) : effort;
    const double unit = (to - from) / (blocks * blocks);
    for (int block = 0; block < blocks; ++block) {
      const double start = fma(unit, static_cast<double>(block * block), from);
      const double step = unit * (2 * block + 1) / steps;
      factor<false>(kStage * step);
      if (any(two_sided_)) factor<true>(kStage * step);
      for (int stage = 0; stage < 2 * steps; ++stage) {
        const bool first = stage % 2 == 0;
        const int whole = stage / 2;
        take_stage(first, fma(step, whole + (first ? kStage : 1), start));
      }
    }
  }

  // Sampling max(gap, 0) misstates its integral by the square of the spacing, depending on where
  // between two nodes the kink falls. This is the share of the repair that falls to `own`.
  static STRIKEFLOW_INLINE Real kink_repair(const Real& own, const Real& other) {
    const Real rise = own - other;
    const Real away = own / rise;
    const Real repair = 0.5 * abs(rise) * fma(away, away - 1.0, Real(1.0 / 6)) * (1.0 - away);
    return select((own > 0.0 && other <= 0.0) || (own <= 0.0 && other > 0.0), repair, Real(0));
  }

  // Calls `use(node, gap, repair)` for each node, once the gaps beside it are known.
  template <class GapAt, class Use>
  STRIKEFLOW_INLINE void along_kink(const GapAt& gap_at, const Use& use) const {
    Real gap = gap_at(0);
    Real before = gap;
    for (std::size_t node = 0; node < scheme_.nodes; ++node) {
      const Real after = node + 1 < scheme_.nodes ? gap_at(node + 1) : gap;
      use(node, gap, kink_repair(gap, before) + kink_repair(gap, after));
      before = gap;
      gap = after;
    }
  }

  STRIKEFLOW_INLINE void exercise(const ExerciseLine<Real>& line) const {
    along_kink(
        [&](std::size_t node) {
          return height_at(line, get(Slot::forward, node)) - get(Slot::value, node);
        },
        [&](std::size_t node, const Real& gap, const Real& repair) {
          put(Slot::value, node, get(Slot::value, node) + max(gap, Real(0)) + repair);
        });
  }

  STRIKEFLOW_INLINE Real value_at(const Real& forward) const {
    constexpr std::size_t kPoints = 4;
    double starts[kLaneCount<Real>];
    store(stencil_start(map_, scheme_.nodes, kPoints, forward), starts);
    const auto beside = [&](Slot slot, std::size_t point) {
      return of_each_lane<Real>([&](std::size_t lane) {
        return place(slot, static_cast<std::size_t>(static_cast<int>(starts[lane])) + point)[lane];
      });
    };
    Real nodes[kPoints];
    for (std::size_t point = 0; point < kPoints; ++point)
      nodes[point] = beside(Slot::forward, point);
    Real sum(0);
    for (std::size_t point = 0; point < kPoints; ++point) {
      sum = fma(node_weight(nodes, point, forward).value, beside(Slot::value, point), sum);
    }
    return sum;
  }

  // The spot cannot drop below 0, which puts a kink into a put where the spot equals the dividend.
  STRIKEFLOW_INLINE void pay_dividend(std::size_t index, double years) const {
    const Real drop = dividend(index) * exp((rate_ - yield_) * years);
    const Real least = min(get(Slot::forward, 0), get(Slot::forward, scheme_.nodes - 1));
    const Real probe = 0.01 * min(drop, Real(1));
    const Real slope = (value_at(least) - value_at(least + probe)) / probe;
    along_kink([&](std::size_t node) { return drop - get(Slot::forward, node); },
               [&](std::size_t node, const Real& gap, const Real& repair) {
                 put(Slot::stage, node, fma(-slope, repair, value_at(max(-gap, least))));
               });
    for (std::size_t node = 0; node < scheme_.nodes; ++node)
      put(Slot::value, node, get(Slot::stage, node));
  }

  STRIKEFLOW_INLINE void keep_level(std::size_t level) const {
    double centres[kLaneCount<Real>];
    double widths[kLaneCount<Real>];
    double spacings[kLaneCount<Real>];
    store(map_.centre, centres);
    store(map_.width, widths);
    store(map_.spacing, spacings);
    for (std::size_t lane = 0; lane < kLaneCount<Real>; ++lane) {
      const auto& [terms, layer, grid] = jobs_[lane];
      if (grid == nullptr) continue;
      Grid::Row& row = grid->layers[static_cast<std::size_t>(layer)][level];
      for (std::size_t node = 0; node < scheme_.nodes; ++node)
        row[node] = place(Slot::value, node)[lane];
      if (layer != GridLayer::price || level > 0) continue;
      grid->terms = *terms;
      grid->map = {centres[lane], widths[lane], spacings[lane]};
      for (std::size_t node = 0; node < scheme_.nodes; ++node) {
        grid->forwards[node] = place(Slot::forward, node)[lane];
      }
    }
  }

  Real sign_, rate_, yield_;
  GridMap<Real> map_;
  MaskOf<Real> american_, two_sided_;
  GridScheme scheme_;
  const GridJob* jobs_;  // one a lane; a spare lane has no grid
  const DividendBeforeExpiry* dividends_;
  double* work_;
  std::size_t stride_;
};
