//! Elementary functions with no branches and no calls, so that a loop over them vectorises.
//!
//! Each `if` here picks between two values that are both computed, which compiles to a blend. Each polynomial is a
//! minimax fit over the range that its comment gives.

mod erf;
mod exp;
mod format;
mod ln;
#[cfg(test)]
mod tests;
mod trig;

use std::fmt::Debug;
use std::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Sub, SubAssign};

/// One lane of a vector: `f32` or `f64`.
///
/// `FMA` is the flag of [`Vectorized::run`](super::simd::Vectorized::run). The standard library's methods of the same
/// names do not take it, so a call such as `Lane::exp::<FMA>(x)` cannot reach them by mistake.
pub trait Lane:
    Copy
    + Send
    + Sync
    + 'static
    + PartialOrd
    + Default
    + Debug
    + bytemuck::Pod
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
    + AddAssign
    + SubAssign
    + MulAssign
    + DivAssign
{
    const ZERO: Self;
    const ONE: Self;
    const INFINITY: Self;
    const NEG_INFINITY: Self;

    fn from_f64(value: f64) -> Self;
    fn to_f64(self) -> f64;
    fn abs(self) -> Self;
    fn is_nan(self) -> bool;
    /// `self * a + b`, rounded once if `FMA` and twice if not.
    fn mul_add<const FMA: bool>(self, a: Self, b: Self) -> Self;

    fn exp<const FMA: bool>(self) -> Self;
    fn exp_m1<const FMA: bool>(self) -> Self;
    fn ln<const FMA: bool>(self) -> Self;
    fn ln_1p<const FMA: bool>(self) -> Self;
    fn tanh<const FMA: bool>(self) -> Self;
    /// Vectorises for `f32` only, as do `cos` and `erf`.
    fn sin<const FMA: bool>(self) -> Self;
    fn cos<const FMA: bool>(self) -> Self;
    fn erf<const FMA: bool>(self) -> Self;
}

macro_rules! lane {
    ($float:ident, $($own:ident = $body:expr),*) => {
        impl Lane for $float {
            const ZERO: Self = 0.0;
            const ONE: Self = 1.0;
            const INFINITY: Self = $float::INFINITY;
            const NEG_INFINITY: Self = $float::NEG_INFINITY;

            #[inline(always)]
            fn from_f64(value: f64) -> Self {
                value as $float
            }

            #[inline(always)]
            fn to_f64(self) -> f64 {
                self.into()
            }

            #[inline(always)]
            fn is_nan(self) -> bool {
                $float::is_nan(self)
            }

            #[inline(always)]
            fn mul_add<const FMA: bool>(self, a: Self, b: Self) -> Self {
                if FMA { $float::mul_add(self, a, b) } else { self * a + b }
            }

            lane!(@std $float: abs);
            lane!(@flagged
                exp = exp::exp::<_, FMA>,
                exp_m1 = exp::exp_m1::<_, FMA>,
                tanh = exp::tanh::<_, FMA>,
                ln = ln::ln::<_, FMA>,
                ln_1p = ln::ln_1p::<_, FMA>,
                $($own = $body),*
            );
        }
    };
    (@std $float:ident: $($name:ident),*) => {$(
        #[inline(always)]
        fn $name(self) -> Self {
            $float::$name(self)
        }
    )*};
    (@flagged $($name:ident = $body:expr),*) => {$(
        #[inline(always)]
        fn $name<const FMA: bool>(self) -> Self {
            $body(self)
        }
    )*};
}

lane!(f32, sin = trig::sin::<FMA>, cos = trig::cos::<FMA>, erf = erf::erf::<FMA>);
lane!(f64, sin = libm::sin, cos = libm::cos, erf = libm::erf);

/// `coefficients[0] + coefficients[1] * x + ...`
#[inline(always)]
fn polynomial<T: Lane, const FMA: bool>(x: T, coefficients: &[T]) -> T {
    // An iterator would cost a debug build several calls per term.
    let mut degree = coefficients.len() - 1;
    let mut sum = coefficients[degree];
    while degree > 0 {
        degree -= 1;
        sum = sum.mul_add::<FMA>(x, coefficients[degree]);
    }
    sum
}

/// The smaller of the two, and NaN if `x` is.
#[inline(always)]
fn at_most<T: Lane>(x: T, limit: T) -> T {
    if x > limit { limit } else { x }
}

/// The larger of the two, and NaN if `x` is.
#[inline(always)]
fn at_least<T: Lane>(x: T, limit: T) -> T {
    if x < limit { limit } else { x }
}

/// Zero if `x` is smaller in size than the limit for its type, which is `f32` or `f64`.
#[inline(always)]
pub(super) fn at_least_or_zero<T: Lane>(x: T, [single, double]: [f64; 2]) -> T {
    if x.abs() < T::from_f64(if size_of::<T>() == 4 { single } else { double }) { T::ZERO } else { x }
}

/// Zero if `x` is near the denormals, so that its products stay clear of them. Many CPUs are slow there.
#[inline(always)]
pub(super) fn flushed<T: Lane>(x: T) -> T {
    at_least_or_zero(x, [1e-30, 1e-290])
}
