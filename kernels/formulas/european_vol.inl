// Implied vols of European options, in double precision.
//
// Both solvers take Householder steps of the third order on the logarithm of the time value. That
// is concave in the total vol, and never underflows.

template <class Real>
struct Implied {
  Real vol;     // NaN unless the status is ok
  Real status;  // a PriceStatus
};

template <class Real>
STRIKEFLOW_INLINE Real status_number(PriceStatus status) {
  return Real(static_cast<double>(status));
}

STRIKEFLOW_INLINE ImpliedVol implied_vol_of(const Implied<double>& implied) {
  return {implied.vol, static_cast<PriceStatus>(static_cast<int>(implied.status))};
}

// What rounding leaves in doubt about a bound on the price, as a share of its larger leg.
inline constexpr double kBoundRounding = 0x1p-51;
inline constexpr double kLeastTimeValue = 1e-300;

// A step this small, of a method of the fourth order, leaves no error.
inline constexpr double kSettledStep = 2e-5;
inline constexpr int kMostVolSteps = 24;

// The total vol of a normal model, within 0.04%, from the time value and |forward - strike|. It
// is a fitted ratio in the variable of Choi, Kim and Kwak (2009).
template <class Real>
STRIKEFLOW_FUNCTION Real normal_vol_guess(const Real& time_value, const Real& gap) {
  const Real straddle = fma(2.0, time_value, gap);
  const Real eta = select(gap < 1e-6 * time_value, Real(1),
                          2.0 * gap / (straddle * log_ratio(time_value + gap, time_value)));
  return straddle * sqrt(eta) * polynomial(eta, 0.50085981, 9.03629966, 81.1791077, 165.629046) /
         polynomial(eta, 1.0, 15.5590869, 137.86755, 50.1781383);
}

// The relative step in the total vol s that takes log(value) up by `miss`. `elasticity` is
// s value' / value, `bend` is s value'' / value', and `twist` is s^2 value''' / value' - bend^2.
template <class Real>
STRIKEFLOW_INLINE Real householder_step(const Real& miss, const Real& elasticity, const Real& bend,
                                        const Real& twist) {
  const Real newton = miss / elasticity;
  const Real second = bend - elasticity;
  const Real third = fma(second, second - elasticity, twist);
  const Real gain =
      fma(0.5 * second, newton, 1.0) / fma(newton, fma(third * (1.0 / 6), newton, second), 1.0);
  // Far from the root the higher orders mislead, and Newton's step alone is safe.
  return max(Real(-0.5), newton * select(gain > 0.25 && gain < 4.0, gain, Real(1)));
}

// The total vol at which the option out of the money, `distance` = |log(forward / strike)| away,
// is worth `share` of its bound. Above a half, 1 - share is the better known, and is solved for.
template <class Real>
STRIKEFLOW_FUNCTION Real black_total_vol(const Real& distance, const Real& share,
                                         const Real& headroom, MaskOf<Real> open) {
  const auto high = share > 0.5;
  Real total_vol =
      normal_vol_guess(max(share * exp(-0.5 * distance), Real(kLeastTimeValue)), distance);
  if (any(high && open)) {
    const Real d = sqrt(-2.0 * log(headroom)) - 0.7;
    total_vol = select(high, d + sqrt(fma(d, d, 2.0 * distance)), total_vol);
  }
  const Real target = kRootTwoPi * select(high, headroom, share);
  for (int round = 0; round < kMostVolSteps && any(open); ++round) {
    const Real h = distance / total_vol;
    const Real t = 0.5 * total_vol;
    const Real half_square = 0.5 * (h - t) * (h - t);
    const BlackTails<Real> tails = black_tails(h, t);
    Real ratio = tails.spread;  // of the value solved for to the density
    const auto other_side = (high && !tails.capped) || (!high && tails.capped);
    if (any(other_side))
      ratio = select(other_side, fma(kRootTwoPi, exp(half_square), -ratio), ratio);
    const Real step = householder_step(log_ratio(target, ratio) + half_square,
                                       select(high, -total_vol, total_vol) / ratio,
                                       (h - t) * (h + t), fma(-3.0 * h, h, -t * t));
    total_vol = select(open, fma(total_vol, step, total_vol), total_vol);
    open = open && !(abs(step) < kSettledStep);
  }
  return select(open, Real(kNaN), total_vol);
}

// Says why a time value has no vol, if it has none. `doubt` is the rounding of the intrinsic value.
template <class Real>
STRIKEFLOW_INLINE Real lower_bound_status(const Real& time_value, const Real& doubt,
                                          const Real& least) {
  return select(time_value < -doubt, status_number<Real>(PriceStatus::below_intrinsic),
                select(time_value > max(doubt, least), status_number<Real>(PriceStatus::ok),
                       status_number<Real>(PriceStatus::vol_indeterminate)));
}

template <class Real>
STRIKEFLOW_INLINE Implied<Real> settle(const Real& vol, const Real& status) {
  const auto wanted = status == status_number<Real>(PriceStatus::ok);
  const auto found = wanted && vol > 0.0 && vol < kInfinity;
  return {select(found, vol, Real(kNaN)),
          select(wanted && !found, status_number<Real>(PriceStatus::vol_indeterminate), status)};
}

template <class Real>
STRIKEFLOW_FUNCTION Implied<Real> black_implied_vol(const Horizon<Real>& horizon, const Real& sign,
                                                    const Real& underlying, const Real& strike,
                                                    const Real& price) {
  const Real forward = underlying * horizon.growth;
  const Real value = price / horizon.discount;
  const Real payoff = sign * fma(underlying, horizon.growth, -strike);
  const Real time_value = value - max(payoff, Real(0));
  const Real span = min(forward, strike);
  const Real ceiling = select(sign > 0.0, forward, strike);
  const Real rounding = kBoundRounding * ceiling;
  const Real doubt = select(payoff > -rounding, rounding, Real(0));
  const Real status =
      select(ceiling - value <= rounding, status_number<Real>(PriceStatus::above_bound),
             lower_bound_status(time_value, doubt, kLeastTimeValue * span));
  const Real total_vol =
      black_total_vol(abs(log_ratio(underlying, strike) + horizon.carry), time_value / span,
                      (ceiling - value) / span, status == status_number<Real>(PriceStatus::ok));
  return settle(total_vol / horizon.root_years, status);
}

template <class Real>
STRIKEFLOW_FUNCTION Implied<Real> bachelier_implied_vol(const Horizon<Real>& horizon,
                                                        const Real& sign, const Real& underlying,
                                                        const Real& strike, const Real& price) {
  const Real gap = abs(underlying - strike);
  const Real intrinsic = max(sign * (underlying - strike), Real(0));
  const Real time_value = price / horizon.discount - intrinsic;
  const Real doubt = select(intrinsic > 0.0,
                            kBoundRounding * max(gap, max(abs(underlying), abs(strike))), Real(0));
  const Real status = lower_bound_status(time_value, doubt, kLeastTimeValue * max(gap, Real(1)));
  Real total_vol = normal_vol_guess(time_value, gap);
  // From so close a guess, the first step leaves 1e-13 and the second nothing.
  for (int round = 0; round < 2; ++round) {
    const Real h = gap / total_vol;
    const Real slope = mills_slope(h);
    const Real miss = fma(0.5 * h, h, log_ratio(kRootTwoPi * time_value, total_vol * slope));
    const Real step = householder_step(miss, 1.0 / slope, h * h, -3.0 * h * h);
    total_vol = fma(total_vol, step, total_vol);
  }
  return settle(total_vol / horizon.root_years, status);
}
