//! Natural logarithms.

use super::format::Format;
use super::polynomial;

/// `ln(x) + nudge`, where `nudge` is of the size of a rounding error.
#[inline(always)]
fn nudged_ln<T: Format, const FMA: bool>(x: T, nudge: T) -> T {
    let (mantissa, exponent) = x.mantissa_and_exponent();
    let f = mantissa - T::ONE;
    // ln(1 + f) = 2s + s^3 * LN_TAIL, and 2s = f - s * f. The exact `f` leads, so the errors fall on small terms.
    let s = f / (mantissa + T::ONE);
    let square = s * s;
    let tail = square.mul_add::<FMA>(polynomial::<T, FMA>(square, T::LN_TAIL), -f);
    let small = s.mul_add::<FMA>(tail, exponent.mul_add::<FMA>(T::LN_2.1, nudge));
    let ordinary = exponent.mul_add::<FMA>(T::LN_2.0, f + small);

    let unless_small = if x < T::INFINITY { ordinary } else { x };
    let unless_zero = if x < T::ZERO { T::NAN } else { unless_small };
    if x == T::ZERO { T::NEG_INFINITY } else { unless_zero }
}

#[inline(always)]
pub(super) fn ln<T: Format, const FMA: bool>(x: T) -> T {
    // Adding -0 changes nothing, so it compiles to nothing.
    nudged_ln::<T, FMA>(x, -T::ZERO)
}

#[inline(always)]
pub(super) fn ln_1p<T: Format, const FMA: bool>(x: T) -> T {
    let sum = T::ONE + x;
    let lost = x - (sum - T::ONE);
    let ordinary = nudged_ln::<T, FMA>(sum, lost / sum);
    if x.abs() < T::NEGLIGIBLE { x } else { ordinary }
}
