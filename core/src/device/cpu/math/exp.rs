//! The exponential and the functions built on it.

use super::format::Format;
use super::{at_least, at_most, polynomial};

/// Beyond this, `e^-x` is lost beside 1 even in `f64`.
const SATURATED: f64 = 40.0;

/// `(n + ROUNDER, q)` with `e^x = 2^n * (1 + q)`.
#[inline(always)]
fn reduce<T: Format, const FMA: bool>(x: T) -> (T, T) {
    let rounded = x.mul_add::<FMA>(T::LOG2_E, T::ROUNDER);
    let n = rounded - T::ROUNDER;
    let r = n.mul_add::<FMA>(-T::LN_2.1, n.mul_add::<FMA>(-T::LN_2.0, x));
    (rounded, (r * r).mul_add::<FMA>(polynomial::<T, FMA>(r, T::EXP_TAIL), r))
}

/// `(e^x - 1) / 2`, for `x` from `-SATURATED` to the top of `EXP_RANGE`. Halving keeps the power of two finite.
#[inline(always)]
fn half_exp_m1<T: Format, const FMA: bool>(x: T) -> T {
    let (rounded, q) = reduce::<T, FMA>(x);
    let scale = T::half_power_of_two(rounded);
    scale.mul_add::<FMA>(q, scale - T::HALF)
}

#[inline(always)]
pub(super) fn exp<T: Format, const FMA: bool>(x: T) -> T {
    let (low, high) = T::EXP_RANGE;
    let (rounded, q) = reduce::<T, FMA>(at_most(at_least(x, low), high));
    let (first, second) = T::power_of_two_in_halves(rounded);
    // Many CPUs take a slow path for a product that underflows, and a masked softmax would take it all the time.
    let second = if x < low { T::ZERO } else { second };
    q.mul_add::<FMA>(first, first) * second
}

#[inline(always)]
pub(super) fn exp_m1<T: Format, const FMA: bool>(x: T) -> T {
    let half = half_exp_m1::<T, FMA>(at_most(at_least(x, T::from_f64(-SATURATED)), T::EXP_RANGE.1));
    if x.abs() < T::NEGLIGIBLE { x } else { half + half }
}

#[inline(always)]
pub(super) fn tanh<T: Format, const FMA: bool>(x: T) -> T {
    let size = x.abs();
    let half = half_exp_m1::<T, FMA>(at_most(size + size, T::from_f64(SATURATED)));
    (half / (half + T::ONE)).with_sign_of(x)
}
