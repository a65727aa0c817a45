//! Numbers that compute: plain floats, and the lanes of a vectorised loop.

use super::expr::Expr;
use super::real::{Evaluate, operators, real};
use super::{Formula, Real};
use crate::device::cpu::math::Lane;
use std::ops::{Add, Div, Mul, Neg, Rem, Sub};

/// A number that the table's values can be computed on.
pub trait Machine: Real + Builtins {}

impl<R: Real + Builtins> Machine for R {}

/// One element inside a kernel. Its functions have no branches and no calls, so the loop vectorises.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub(super) struct Lanes<T, const FMA: bool>(pub T);

#[inline(always)]
fn flag<R: Evaluate>(condition: bool) -> R {
    R::constant(if condition { 1.0 } else { 0.0 })
}

macro_rules! builtins {
    (vectorised: $($fast:ident)*; standard: $($name:ident($($other:ident),*))*) => {
        /// The functions that each machine supplies itself. The table builds the rest from them.
        #[expect(private_bounds, reason = "it seals the trait")]
        pub trait Builtins: Evaluate + PartialOrd {
            #[inline(always)]
            fn is_above(x: Self, other: Self) -> Self { flag(x > other) }
            #[inline(always)]
            fn is_at_least(x: Self, other: Self) -> Self { flag(x >= other) }
            #[inline(always)]
            fn is_equal_to(x: Self, other: Self) -> Self { flag(x == other) }
            #[inline(always)]
            fn select(x: Self, then: Self, otherwise: Self) -> Self { if x == Self::constant(0.0) { otherwise } else { then } }
            $(fn $fast(x: Self) -> Self;)*
            $(fn $name(x: Self $(, $other: Self)*) -> Self;)*
            fn erf(x: Self) -> Self;
        }
        builtins!(@symbolic erf() is_above(other) is_at_least(other) is_equal_to(other) select(then, otherwise) $($fast())* $($name($($other),*))*);
        builtins!(@float f32 erff: $($fast())* $($name($($other),*))*);
        builtins!(@float f64 erf: $($fast())* $($name($($other),*))*);
        impl<T: Lane + Builtins, const FMA: bool> Builtins for Lanes<T, FMA> {
            $(#[inline(always)]
            fn $fast(x: Self) -> Self { Lanes(Lane::$fast::<FMA>(x.0)) })*
            $(#[inline(always)]
            fn $name(x: Self $(, $other: Self)*) -> Self { Lanes(Builtins::$name(x.0 $(, $other.0)*)) })*
            #[inline(always)]
            fn erf(x: Self) -> Self { Lanes(Lane::erf::<FMA>(x.0)) }
        }
    };
    // An expression names the op itself, which is how a primitive is known.
    (@symbolic $($name:ident($($other:ident),*))*) => {
        impl Builtins for Expr {
            $(fn $name(x: Self $(, $other: Self)*) -> Self { builtins!(@call Expr $name x $($other)*) })*
        }
    };
    // Plain floats use the standard library, so derived code gives the very values of the code as written.
    (@float $float:ident $erf:ident: $($name:ident($($other:ident),*))*) => {
        impl Builtins for $float {
            $(#[inline(always)]
            fn $name(x: Self $(, $other: Self)*) -> Self { builtins!(@call $float $name x $($other)*) })*
            #[inline(always)]
            fn erf(x: Self) -> Self { libm::$erf(x) }
        }
        impl Evaluate for $float {
            #[inline(always)]
            fn constant(value: f64) -> Self { value as $float }
            #[inline(always)]
            fn evaluate<F: Formula<N>, const N: usize>(inputs: [Self; N]) -> Self { F::value(inputs) }
            #[inline(always)]
            fn plain(self) -> f64 { self.into() }
            /// The test is off the cotangent's chain of dependencies, and folds away for a constant slope.
            #[inline(always)]
            fn scaled(self, slope: Self) -> Self {
                if slope.is_finite() {
                    return self * slope;
                }
                std::hint::cold_path();
                // Opaque, or the optimiser computes both sides on every call.
                std::hint::black_box(self).scale(slope)
            }
            #[inline(always)]
            fn integer_power(self, exponent: i32) -> Self { $float::powi(self, exponent) }
        }
        real!([] $float);
    };
    (@call $float:ident rem $x:ident $divisor:ident) => { $x % $divisor };
    (@call Expr $name:ident $($input:ident)*) => { Real::$name($($input),*) };
    (@call $float:ident $name:ident $($input:ident)*) => { $float::$name($($input),*) };
}
builtins! {
    vectorised: exp exp_m1 ln ln_1p sin cos tanh;
    standard: abs() sqrt() cbrt() exp2() log2() log10() tan() asin() acos() atan() sinh() cosh() asinh() acosh() atanh()
        floor() ceil() trunc() round() round_ties_even() signum() to_degrees() to_radians() powf(other) atan2(other)
        hypot(other) max(other) min(other) copysign(other) rem(other) rem_euclid(other) mul_add(factor, term)
}

impl<T: Lane + Builtins, const FMA: bool> Evaluate for Lanes<T, FMA> {
    #[inline(always)]
    fn constant(value: f64) -> Self {
        Lanes(T::from_f64(value))
    }
    #[inline(always)]
    fn evaluate<F: Formula<N>, const N: usize>(inputs: [Self; N]) -> Self {
        F::value(inputs)
    }
    fn plain(self) -> f64 {
        self.0.to_f64()
    }
}

macro_rules! lane_operators {
    ($($op:ident $method:ident($($other:ident)?) $inner:path;)*) => {$(
        impl<T: Lane + Builtins, const FMA: bool> $op for Lanes<T, FMA> {
            type Output = Self;
            #[inline(always)]
            fn $method(self $(, $other: Self)?) -> Self { Lanes($inner(self.0 $(, $other.0)?)) }
        }
    )*};
}
lane_operators! {
    Neg neg() Neg::neg;
    Add add(other) Add::add;
    Sub sub(other) Sub::sub;
    Mul mul(other) Mul::mul;
    Div div(other) Div::div;
    Rem rem(other) Builtins::rem;
}
operators!([T: Lane + Builtins, const FMA: bool] Lanes<T, FMA>);
real!([T: Lane + Builtins, const FMA: bool] Lanes<T, FMA>);
