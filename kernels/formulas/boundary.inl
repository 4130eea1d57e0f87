// What solving an exercise boundary and reading it have in common.
//
// Every option mirrors a put with strike 1. A call swaps the underlying with the strike, and the
// rate with the yield. A bachelier option is the limit of a black76 one with a huge strike.

template <class Real>
STRIKEFLOW_INLINE MaskOf<Real> has_model(const BoundaryOf<Real>& boundary, Model model) {
  return boundary.model == Real(static_cast<double>(model));
}

template <class Real>
struct MirrorPut {
  Real rate, yield, vol;
  Real drift;                     // rate - yield + vol^2 / 2
  Real rate_moves, yield_moves;   // 1 if it moves with the option's rate, else 0
  Real log_start, start_moves;    // where the boundary starts at expiry, and how that moves
  Real interest, interest_moves;  // the rate over the start
};

// `rate` and `yield` are the option's, and at least close to those of the boundary.
template <class Real>
STRIKEFLOW_INLINE MirrorPut<Real> mirror_put(const BoundaryOf<Real>& boundary, const Real& rate,
                                             const Real& yield) {
  const auto is_put = boundary.sign < 0.0;
  const auto on_future = !has_model(boundary, Model::bsm);
  const auto starts_low = boundary.sign * (boundary.rate - boundary.yield) > 0.0;
  MirrorPut<Real> put;
  put.rate = max(Real(kLeastInterest), select(is_put, rate, yield));
  put.yield = select(is_put, yield, rate);
  put.vol = boundary.put_vol;
  put.drift = fma(0.5 * put.vol, put.vol, put.rate - put.yield);
  put.rate_moves = select(is_put || on_future, Real(1), Real(0));
  put.yield_moves = select(!is_put || on_future, Real(1), Real(0));
  put.log_start = select(starts_low, log_ratio(put.rate, put.yield), Real(0));
  put.start_moves = select(starts_low, -boundary.sign / rate, Real(0));
  put.interest = select(starts_low, put.yield, put.rate);
  put.interest_moves = select(starts_low, put.yield_moves, put.rate_moves);
  return put;
}

// What exercise at the boundary earns a year, in shares. `excess` is expm1 of its depth.
template <class Real>
STRIKEFLOW_INLINE Real exercise_gain(const MirrorPut<Real>& put, const Real& excess) {
  return fma(put.interest, excess, put.interest - put.yield);
}

// Where a share of the horizon lies on the polynomials' axis, from -1 to 1.
template <class Real>
STRIKEFLOW_INLINE Real boundary_axis(const Real& stretch, const Real& share) {
  const Real stretched = stretch * share;
  return fma(Real(2), sqrt((share + stretched) / (1.0 + stretched)), Real(-1));
}

// Four short chains in the fourth power wait less on each other than one long one.
template <class Real>
STRIKEFLOW_INLINE Real horner(const std::array<Real, kBoundaryCoefficients>& coefficients,
                              const Real& x) {
  static_assert(kBoundaryCoefficients == 16);
  const Real square = x * x;
  const Real fourth = square * square;
  const auto chain = [&](std::size_t lowest) {
    const Real upper = fma(coefficients[lowest + 12], fourth, coefficients[lowest + 8]);
    return fma(fma(upper, fourth, coefficients[lowest + 4]), fourth, coefficients[lowest]);
  };
  return fma(fma(chain(3), x, chain(2)), square, fma(chain(1), x, chain(0)));
}

// The depth plus the offset. The floor holds only where the polynomial overshoots, at expiry.
template <class Real>
STRIKEFLOW_INLINE Real offset_depth(const BoundaryOf<Real>& boundary, const Real& axis) {
  return sqrt(max(0.25 * boundary.offset * boundary.offset, horner(boundary.square, axis)));
}

// scale N(z), where `density` is scale n(z).
template <class Real>
STRIKEFLOW_INLINE Real scaled_cdf(const Real& z, const Real& density, const Real& scale) {
  const Real tail = density * mills_ratio(abs(z));
  return select(z < 0.0, tail, scale - tail);
}
