//! Every pointwise op: its value, and its slope with respect to each input.
//!
//! An entry gives a method of [`Real`](super::Real), a vectorised kernel, and its derivative in every mode. In brackets
//! are the name of its formula, its work per element in additions, and its form as a tensor method, if it has one:
//! `unary`, `binary` (the other operand broadcasts), `constants` (the other operands are numbers) or `operator`,
//! then PyTorch's name for it where that differs from Rust's. After a colon comes the method's example: two elements,
//! any other arguments, and the two results.
//! `R` is the number's type, and `y` names the value where a slope is cheaper or more exact through it.

/// Hands the table to a macro.
macro_rules! pointwise_table {
    ($consumer:ident) => {
        $consumer! {
            /// The absolute value. Its slope at 0 is 0.
            [Abs 1 unary] abs(x) -> y = Builtins::abs(x), [x.sign()];
            /// -1, 0 or 1.
            [Sign 1 unary: [-3.0, 2.0] => [-1.0, 1.0]]
            sign(x) -> y = x.is_above(R::of(0.0)) - R::of(0.0).is_above(x), [R::of(0.0)];
            /// `x * x`.
            [Square 1 unary: [-3.0, 2.0] => [9.0, 4.0]]
            square(x) -> y = x * x, [x + x];
            /// `1 / x`.
            [Recip 2 unary reciprocal: [2.0, -4.0] => [0.5, -0.25]]
            recip(x) -> y = R::of(1.0) / x, [-(y * y)];
            /// The square root.
            [Sqrt 2 unary: [4.0, 9.0] => [2.0, 3.0]]
            sqrt(x) -> y = Builtins::sqrt(x), [R::of(0.5) / y];
            /// `1 / sqrt(x)`.
            [Rsqrt 4 unary: [4.0, 16.0] => [0.5, 0.25]]
            rsqrt(x) -> y = x.sqrt().recip(), [R::of(-0.5) * y * y * y];
            /// The cube root.
            [Cbrt 32] cbrt(x) -> y = Builtins::cbrt(x), [(R::of(3.0) * y * y).recip()];
            /// `x` to a power. At a base of 0, a slope that has no limit is 0.
            [Pow 32 binary pow: [4.0, 9.0], 1.5 => [8.0, 27.0]]
            powf(x, exponent) -> y = Builtins::powf(x, exponent), [
                exponent.scale(x.powf(exponent - R::of(1.0))),
                (x.is_equal_to(R::of(0.0)) * exponent.is_at_least(R::of(0.0))).select(R::of(0.0), y * x.ln())
            ];

            /// `e^x`.
            [Exp 4 unary: [0.0, 1.0] => [1.0, 2.7183]]
            exp(x) -> y = Builtins::exp(x), [y];
            /// `2^x`.
            [Exp2 16 unary: [-1.0, 3.0] => [0.5, 8.0]]
            exp2(x) -> y = Builtins::exp2(x), [y * R::of(consts::LN_2)];
            /// `e^x - 1`, exact near 0.
            [ExpM1 6 unary expm1: [0.0, 1.0] => [0.0, 1.7183]]
            exp_m1(x) -> y = Builtins::exp_m1(x), [x.exp()];
            /// The natural logarithm.
            [Ln 6 unary log: [1.0, 2.0] => [0.0, 0.6931]]
            ln(x) -> y = Builtins::ln(x), [x.recip()];
            /// `ln(1 + x)`, exact near 0.
            [Ln1p 8 unary log1p: [0.0, 1.0] => [0.0, 0.6931]]
            ln_1p(x) -> y = Builtins::ln_1p(x), [(x + R::of(1.0)).recip()];
            /// The logarithm to base 2.
            [Log2 16 unary: [1.0, 8.0] => [0.0, 3.0]]
            log2(x) -> y = Builtins::log2(x), [R::of(consts::LOG2_E) / x];
            /// The logarithm to base 10.
            [Log10 16 unary: [1.0, 100.0] => [0.0, 2.0]]
            log10(x) -> y = Builtins::log10(x), [R::of(consts::LOG10_E) / x];
            /// The logarithm to a base.
            [Log 16] log(x, base) -> y = x.ln() / base.ln(), [(x * base.ln()).recip(), -y / (base * base.ln())];

            /// The sine.
            [Sin 8 unary: [0.0, 1.0] => [0.0, 0.8415]]
            sin(x) -> y = Builtins::sin(x), [x.cos()];
            /// The cosine.
            [Cos 8 unary: [0.0, 1.0] => [1.0, 0.5403]]
            cos(x) -> y = Builtins::cos(x), [-x.sin()];
            /// The tangent.
            [Tan 32 unary: [0.0, 1.0] => [0.0, 1.5574]]
            tan(x) -> y = Builtins::tan(x), [R::of(1.0) + y * y];
            /// The inverse sine.
            [Asin 32 unary: [0.0, 0.5] => [0.0, 0.5236]]
            asin(x) -> y = Builtins::asin(x), [((R::of(1.0) - x) * (R::of(1.0) + x)).rsqrt()];
            /// The inverse cosine.
            [Acos 32 unary: [0.0, 0.5] => [1.5708, 1.0472]]
            acos(x) -> y = Builtins::acos(x), [-((R::of(1.0) - x) * (R::of(1.0) + x)).rsqrt()];
            /// The inverse tangent.
            [Atan 32 unary: [0.0, 1.0] => [0.0, 0.7854]]
            atan(x) -> y = Builtins::atan(x), [(R::of(1.0) + x * x).recip()];
            /// The angle of the point that is `run` across and `self` up.
            [Atan2 32 binary: [1.0, -2.0], 2.0 => [0.4636, -0.7854]]
            atan2(x, run) -> y = Builtins::atan2(x, run), [
                run.scale((x * x + run * run).recip()),
                -x.scale((x * x + run * run).recip())
            ];
            /// `sqrt(x^2 + other^2)`, with no overflow on the way.
            [Hypot 32 binary: [5.0, 9.0], 12.0 => [13.0, 15.0]]
            hypot(x, other) -> y = Builtins::hypot(x, other), [
                x.scale(y.recip()),
                other.scale(y.recip())
            ];
            /// The hyperbolic sine.
            [Sinh 32 unary: [0.0, 1.0] => [0.0, 1.1752]]
            sinh(x) -> y = Builtins::sinh(x), [x.cosh()];
            /// The hyperbolic cosine.
            [Cosh 32 unary: [0.0, 1.0] => [1.0, 1.5431]]
            cosh(x) -> y = Builtins::cosh(x), [x.sinh()];
            /// The hyperbolic tangent.
            [Tanh 6 unary: [0.0, 1.0] => [0.0, 0.7616]]
            tanh(x) -> y = Builtins::tanh(x), [R::of(1.0) - y * y];
            /// The inverse hyperbolic sine.
            [Asinh 32 unary: [0.0, 1.0] => [0.0, 0.8814]]
            asinh(x) -> y = Builtins::asinh(x), [x.hypot(R::of(1.0)).recip()];
            /// The inverse hyperbolic cosine.
            [Acosh 32 unary: [1.0, 2.0] => [0.0, 1.317]]
            acosh(x) -> y = Builtins::acosh(x), [(x - R::of(1.0)).rsqrt() * (x + R::of(1.0)).rsqrt()];
            /// The inverse hyperbolic tangent.
            [Atanh 32 unary: [0.0, 0.5] => [0.0, 0.5493]]
            atanh(x) -> y = Builtins::atanh(x), [((R::of(1.0) - x) * (R::of(1.0) + x)).recip()];
            /// The error function.
            [Erf 8 unary: [0.0, 1.0] => [0.0, 0.8427]]
            erf(x) -> y = Builtins::erf(x), [R::of(consts::FRAC_2_SQRT_PI) * (-(x * x)).exp()];

            /// `max(x, 0)`. Its slope at 0 is 0.
            [Relu 1 unary: [-1.0, 2.0] => [0.0, 2.0]]
            relu(x) -> y = R::of(0.0).is_above(x).select(R::of(0.0), x), [y.is_above(R::of(0.0))];
            /// `x` above 0, and `slope * x` elsewhere.
            [LeakyRelu 1 constants: [-1.0, 2.0], 0.1 => [-0.1, 2.0]]
            leaky_relu(x, slope) -> y = x.is_above(R::of(0.0)).select(x, slope * x), [
                x.is_above(R::of(0.0)).select(R::of(1.0), slope),
                x.is_above(R::of(0.0)).select(R::of(0.0), x)
            ];
            /// `x` above 0, and `alpha * (e^x - 1)` elsewhere.
            [Elu 6 constants: [-1.0, 2.0], 1.0 => [-0.6321, 2.0]]
            elu(x, alpha) -> y = x.is_above(R::of(0.0)).select(x, alpha * x.exp_m1()), [
                x.is_above(R::of(0.0)).select(R::of(1.0), alpha * x.exp()),
                x.is_above(R::of(0.0)).select(R::of(0.0), x.exp_m1())
            ];
            /// `1 / (1 + e^-x)`.
            [Sigmoid 6 unary: [0.0, 2.0] => [0.5, 0.8808]]
            sigmoid(x) -> y = (R::of(1.0) + (-x).exp()).recip(), [y * (R::of(1.0) - y)];
            /// `x * sigmoid(x)`.
            [Silu 6 unary: [-1.0, 2.0] => [-0.2689, 1.7616]]
            silu(x) -> y = x * x.sigmoid(), [
                x.sigmoid() * (R::of(1.0) + x * (R::of(1.0) - x.sigmoid()))
            ];
            /// `ln(1 + e^x)`, finite for every finite `x`.
            [Softplus 12 unary: [0.0, 100.0] => [0.6931, 100.0]]
            softplus(x) -> y = x.relu() + (-x.abs()).exp().ln_1p(), [x.sigmoid()];
            /// `x` times the normal distribution function of `x`.
            [Gelu 8 unary: [-1.0, 2.0] => [-0.1587, 1.9545]]
            gelu(x) -> y = x * table::normal_cdf(x), [
                table::normal_cdf(x) + x * table::normal_density(x)
            ];
            /// The approximation of GELU by `tanh`, as GPT-2 uses it.
            [GeluTanh 6 unary: [-1.0, 2.0] => [-0.1588, 1.9546]]
            gelu_tanh(x) -> y = x * table::gelu_gate(x).0, [{
                let (gate, steepness) = table::gelu_gate(x);
                gate + (gate * (R::of(1.0) - gate)).scale(x * steepness)
            }];

            /// The larger, or NaN if either is. At a tie each gets half the gradient.
            [Maximum 1 binary] maximum(x, other) -> y =
                x.is_at_least(other).select(x, other.is_above(x).select(other, x + other)),
                [table::share(y, x, other), table::share(y, other, x)];
            /// The smaller, or NaN if either is. At a tie each gets half the gradient.
            [Minimum 1 binary] minimum(x, other) -> y =
                other.is_at_least(x).select(x, x.is_above(other).select(other, x + other)),
                [table::share(y, x, other), table::share(y, other, x)];
            /// The larger, ignoring a NaN. At a tie each gets half the gradient.
            [Max 1] max(x, other) -> y = Builtins::max(x, other), [table::share(y, x, other), table::share(y, other, x)];
            /// The smaller, ignoring a NaN. At a tie each gets half the gradient.
            [Min 1] min(x, other) -> y = Builtins::min(x, other), [table::share(y, x, other), table::share(y, other, x)];
            /// The nearest value from `low` to `high`. At either bound the slope is 0, as in PyTorch 2.16.
            [Clamp 1 constants: [-1.0, 2.0], 0.0, 1.5 => [0.0, 1.5]]
            clamp(x, low, high) -> y = x.maximum(low).minimum(high), [
                x.is_above(low) * high.is_above(x),
                low.is_at_least(x) * high.is_above(low),
                x.maximum(low).is_at_least(high)
            ];
            /// The nearest integer at or below.
            [Floor 1 unary: [-1.5, 2.5] => [-2.0, 2.0]]
            floor(x) -> y = Builtins::floor(x), [R::of(0.0)];
            /// The nearest integer at or above.
            [Ceil 1 unary: [-1.5, 2.5] => [-1.0, 3.0]]
            ceil(x) -> y = Builtins::ceil(x), [R::of(0.0)];
            /// The nearest integer toward 0.
            [Trunc 1 unary: [-1.5, 2.5] => [-1.0, 2.0]]
            trunc(x) -> y = Builtins::trunc(x), [R::of(0.0)];
            /// The nearest integer, and the even one at a tie.
            [RoundTiesEven 1 unary round: [-1.5, 2.5] => [-2.0, 2.0]]
            round_ties_even(x) -> y = Builtins::round_ties_even(x), [R::of(0.0)];
            /// The nearest integer, and the one further from 0 at a tie.
            [Round 1] round(x) -> y = Builtins::round(x), [R::of(0.0)];
            /// `x - trunc(x)`.
            [Fract 1] fract(x) -> y = x - x.trunc(), [R::of(1.0)];
            /// 1 with the sign of `x`, even of a zero.
            [Signum 1] signum(x) -> y = Builtins::signum(x), [R::of(0.0)];
            /// The size of `x` with the sign of another number.
            [Copysign 1] copysign(x, sign) -> y = Builtins::copysign(x, sign), [x.sign() * sign.signum(), R::of(0.0)];
            /// The remainder that is never negative.
            [RemEuclid 32] rem_euclid(x, divisor) -> y = Builtins::rem_euclid(x, divisor), [
                R::of(1.0),
                ((y - x) / divisor).round()
            ];
            /// `x * factor + term`, rounded once.
            [MulAdd 1] mul_add(x, factor, term) -> y = Builtins::mul_add(x, factor, term), [factor, x, R::of(1.0)];
            /// Radians as degrees.
            [ToDegrees 1] to_degrees(x) -> y = Builtins::to_degrees(x), [R::of(180.0 / consts::PI)];
            /// Degrees as radians.
            [ToRadians 1] to_radians(x) -> y = Builtins::to_radians(x), [R::of(consts::PI / 180.0)];

            // Slopes and branches are written with these. A condition is the number 1 or 0.
            #[doc(hidden)]
            [IsAbove 1] is_above(x, other) -> y = Builtins::is_above(x, other), [R::of(0.0), R::of(0.0)];
            #[doc(hidden)]
            [IsAtLeast 1] is_at_least(x, other) -> y = Builtins::is_at_least(x, other), [R::of(0.0), R::of(0.0)];
            #[doc(hidden)]
            [IsEqualTo 1] is_equal_to(x, other) -> y = Builtins::is_equal_to(x, other), [R::of(0.0), R::of(0.0)];
            #[doc(hidden)]
            [Select 1] select(x, then, otherwise) -> y = Builtins::select(x, then, otherwise), [
                R::of(0.0),
                R::of(1.0) - x.is_equal_to(R::of(0.0)),
                x.is_equal_to(R::of(0.0))
            ];
            // A product in which a zero absorbs even an infinite slope, so that what is unused makes no NaN.
            #[doc(hidden)]
            [Scale 1] scale(x, slope) -> y = x.select(x * slope, R::of(0.0)), [slope, x];
            // The step of the chain rule: here a flat slope absorbs an infinite gradient too.
            #[doc(hidden)]
            [Chain 1] chain(x, slope) -> y = slope.select(x.scale(slope), R::of(0.0)), [slope, x];

            // The operators.
            #[doc(hidden)]
            [Neg 1 operator neg] negated(x) -> y = -x, [R::of(-1.0)];
            #[doc(hidden)]
            [Add 1 operator add] plus(x, other) -> y = x + other, [R::of(1.0), R::of(1.0)];
            #[doc(hidden)]
            [Sub 1 operator sub] minus(x, other) -> y = x - other, [R::of(1.0), R::of(-1.0)];
            #[doc(hidden)]
            [Mul 1 operator mul] times(x, other) -> y = x * other, [other, x];
            #[doc(hidden)]
            [Div 2 operator div] over(x, other) -> y = x / other, [other.recip(), -(x / other / other)];
            #[doc(hidden)]
            [Rem 32 operator rem] modulo(x, other) -> y = Builtins::rem(x, other), [R::of(1.0), ((x % other - x) / other).round()];
        }
    };
}

use super::{Builtins, Formula, Machine, Pointwise, Real, table};
use crate::device::Entry;
use std::f64::consts;

#[inline(always)]
fn normal_cdf<R: Real>(x: R) -> R {
    R::of(0.5) * (R::of(1.0) + (x * R::of(consts::FRAC_1_SQRT_2)).erf())
}

#[inline(always)]
fn normal_density<R: Real>(x: R) -> R {
    (x * x * R::of(-0.5)).exp() * R::of(consts::FRAC_2_SQRT_PI * consts::FRAC_1_SQRT_2 / 2.0)
}

/// `(1 + tanh(u)) / 2`, which is `sigmoid(2u)`, and the slope of `2u`.
#[inline(always)]
fn gelu_gate<R: Real>(x: R) -> (R, R) {
    const LINEAR: f64 = consts::FRAC_2_SQRT_PI * consts::SQRT_2;
    const CUBIC: f64 = 0.044715 * LINEAR;
    ((x * (R::of(LINEAR) + R::of(CUBIC) * x * x)).sigmoid(), R::of(LINEAR) + R::of(3.0 * CUBIC) * x * x)
}

/// The part of the gradient that `own` gets when `winner` is one of two numbers.
#[inline(always)]
fn share<R: Real>(winner: R, own: R, other: R) -> R {
    winner.is_equal_to(own) * (R::of(1.0) - R::of(0.5) * winner.is_equal_to(other))
}

macro_rules! arity {
    ($($input:ident)*) => { [$(stringify!($input)),*].len() };
}

/// The name that a tensor's user knows the op by.
macro_rules! op_name {
    ($name:ident $($form:ident)?) => {
        stringify!($name)
    };
    ($name:ident $form:ident $alias:ident) => {
        stringify!($alias)
    };
}

macro_rules! formulas {
    ($(
        $(#[$attribute:meta])* [$formula:ident $cost:literal $($form:ident)* $(: $($example:tt)*)?]
        $name:ident($($input:ident),*) -> $output:ident = $value:expr, $slopes:expr;
    )*) => {
        enum Place { $($formula),* }

        #[cfg(any(test, feature = "wgpu"))]
        pub(super) fn all() -> Vec<&'static Pointwise> {
            vec![$($formula::op()),*]
        }

        $(
        pub struct $formula;

        impl Formula<{ arity!($($input)*) }> for $formula {
            const IS_GUARDED_PRODUCT: bool = matches!(Place::$formula, Place::Scale | Place::Chain);

            #[inline(always)]
            fn value<R: Machine>([$($input),*]: [R; arity!($($input)*)]) -> R {
                $value
            }

            #[inline(always)]
            #[allow(unused_variables)]
            fn slopes<R: Real>([$($input),*]: [R; arity!($($input)*)], $output: R) -> [R; arity!($($input)*)] {
                $slopes
            }

            fn op() -> &'static Pointwise {
                const ENTRY: Entry = Entry(Place::$formula as u32, stringify!($name));
                static OP: Pointwise = Pointwise::new::<$formula, _, $cost>(op_name!($name $($form)*), ENTRY);
                &OP
            }
        }
        )*
    };
}
pointwise_table!(formulas);
