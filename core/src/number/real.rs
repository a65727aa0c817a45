//! The trait of real numbers.

use super::{Kept, Machine, Operand, Partials, Pointwise, Slope, Unread, table};
use crate::adjoint::{Adjoint, Differentiable, Gradient, Inert, Rebuild, Seed, Variable};
use shapegrad_macros::companion;
use std::fmt::Debug;
use std::iter::{Product, Sum};
use std::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Rem, Sub, SubAssign};

/// A pointwise function of `N` numbers, with its slopes.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a pointwise function of {N} input(s)",
    note = "mark the function `#[differentiable(pointwise)]`, and map it over one tensor per argument"
)]
pub trait Formula<const N: usize>: Sized + 'static {
    /// Whether the value is the product of two inputs, wherever that is not NaN.
    const IS_GUARDED_PRODUCT: bool = false;
    fn value<R: Machine>(inputs: [R; N]) -> R;
    fn slopes<R: Real>(inputs: [R; N], value: R) -> [R; N];
    /// The value as the ops of the table that it is made of, if it is not one of them.
    #[inline(always)]
    fn unfolded<R: Real>(inputs: [R; N]) -> R {
        R::evaluate::<Self, N>(inputs)
    }
    /// The same formula as a tensor op.
    fn op() -> &'static Pointwise;
}

/// What each kind of number does its own way. It is out of users' reach, which seals [`Real`].
pub(crate) trait Evaluate: Sized {
    fn constant(value: f64) -> Self;
    fn evaluate<F: Formula<N>, const N: usize>(inputs: [Self; N]) -> Self;
    /// The plain value, for a number that has one.
    fn plain(self) -> f64;
    /// Visits each plain float that the number is made of.
    #[inline(always)]
    fn parts(&mut self, visit: &mut impl FnMut(&mut f64))
    where
        Self: Copy,
    {
        let mut value = self.plain();
        visit(&mut value);
        *self = Self::constant(value);
    }
    /// [`Real::scale`], for the operators of derived code.
    #[inline(always)]
    fn scaled(self, slope: Self) -> Self
    where
        Self: Real,
    {
        self.scale(slope)
    }
    /// The same value with no tangent.
    fn held(self) -> Self {
        self
    }

    #[inline(always)]
    fn integer_power(self, exponent: i32) -> Self
    where
        Self: Real,
    {
        let (mut result, mut base, mut bits) = (Self::of(1.0), self, exponent.unsigned_abs());
        while bits > 0 {
            if bits & 1 == 1 {
                result *= base;
            }
            (base, bits) = (base * base, bits >> 1);
        }
        if exponent < 0 { result.recip() } else { result }
    }
}

macro_rules! methods {
    ($(
        $(#[$attribute:meta])* [$formula:ident $($tensor:tt)*]
        $name:ident($first:ident $(, $other:ident)*) -> $output:ident = $value:expr, $slopes:expr;
    )*) => {$(
        $(#[$attribute])*
        #[inline(always)]
        #[allow(clippy::wrong_self_convention)]
        fn $name(self $(, $other: Self)*) -> Self {
            Self::evaluate::<table::$formula, _>([self $(, $other)*])
        }
        methods!(@companion $formula $name $($other)*);
    )*};
    (@companion $formula:ident $name:ident) => {
        #[companion]
        #[inline(always)]
        fn $name(self) -> (Self, Slope<Self>) {
            let value = self.$name();
            (value, Slope::new(table::$formula::slopes([self], value)[0]))
        }
    };
    (@companion $formula:ident $name:ident $($other:ident)+) => {
        #[companion]
        #[inline(always)]
        fn $name(self $(, $other: Self)*) -> (Self, Partials<table::$formula, [Self; arity!(x $($other)*)]>) {
            (self.$name($($other),*), Partials::new([self $(, $other)*]))
        }
    };
}

/// What derived code needs of a number. It stands apart from [`Real`], so that it can change.
pub trait Derivable:
    Copy
    + Differentiable<Adjoint = Self>
    + Gradient<Adjoint = Self>
    + Rebuild<Owned = Self>
    + Operand<Whole = Self, Outline = Unread<Self>>
    + Kept<Adjoint = Self>
    + Adjoint
    + Seed
    + Variable
{
}

/// A real number: `f32`, `f64` or a [`Dual`](super::Dual).
///
/// Scalar code that is generic over it can be differentiated to any order. Write a constant as `R::of(0.5)`.
/// It also gives plain floats the activations that tensors have, such as `sigmoid`.
///
/// It is sealed. Its supertraits that have no page here serve derived code, and their methods can change in any release.
///
/// ```
/// # use shapegrad::prelude::*;
/// #[differentiable]
/// fn energy<R: Real>(x: R) -> R {
///     R::of(0.5) * x.powi(4)
/// }
///
/// assert_eq!((energy::grad(2.0), energy::hessian(2.0)), (16.0, 24.0));
/// assert_eq!(0.0_f32.sigmoid(), 0.5);
/// ```
#[diagnostic::on_unimplemented(message = "`{Self}` is not a real number", note = "use `f32`, `f64` or `Dual`")]
#[expect(private_bounds, reason = "it seals the trait")]
pub trait Real:
    Copy
    + Debug
    + Default
    + PartialOrd
    + Send
    + Sync
    + 'static
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Rem<Output = Self>
    + Neg<Output = Self>
    + AddAssign
    + SubAssign
    + MulAssign
    + DivAssign
    + Sum
    + Product
    + for<'a> Sum<&'a Self>
    + for<'a> Add<&'a Self, Output = Self>
    + for<'a> Sub<&'a Self, Output = Self>
    + for<'a> Mul<&'a Self, Output = Self>
    + for<'a> Div<&'a Self, Output = Self>
    + for<'a> AddAssign<&'a Self>
    + for<'a> SubAssign<&'a Self>
    + for<'a> MulAssign<&'a Self>
    + Differentiable<Gradient = Self>
    + Gradient
    + Derivable
    + Evaluate
{
    /// A constant.
    #[inline(always)]
    fn of(value: f64) -> Self {
        Self::constant(value)
    }

    /// The same value as a constant: no gradient passes through it.
    #[inline(always)]
    fn detach(self) -> Self {
        self.held()
    }

    #[companion]
    #[inline(always)]
    fn detach(self) -> (Self, Slope<Self>) {
        (self.held(), Slope::new(Self::of(0.0)))
    }

    /// `x` to an integer power.
    #[inline(always)]
    fn powi(self, exponent: i32) -> Self {
        self.integer_power(exponent)
    }

    #[companion]
    #[inline(always)]
    fn powi(self, exponent: i32) -> (Self, Slope<Self, (Self, Inert)>) {
        let slope = if exponent == 0 { Self::of(0.0) } else { self.powi(exponent.saturating_sub(1)) };
        (self.powi(exponent), Slope::new(Self::of(exponent.into()) * slope))
    }

    pointwise_table!(methods);
}

/// The traits that every kind of number has in the same way.
macro_rules! real {
    ([$($generics:tt)*] $ty:ty) => {
        const _: () = {
            use $crate::adjoint::{Adjoint, Differentiable, Gradient, Leaf, Rebuild, Rebuilder, Seed, Variable};
            use $crate::number::real::{Derivable, Evaluate};
            use $crate::number::{Kept, Operand, Real, Unread, slopes::Erased};

            #[diagnostic::do_not_recommend]
            impl<$($generics)*> Real for $ty {}
            #[diagnostic::do_not_recommend]
            impl<$($generics)*> Derivable for $ty {}
            #[diagnostic::do_not_recommend]
            impl<$($generics)*> Variable for $ty {}
            #[diagnostic::do_not_recommend]
            impl<$($generics)*> Differentiable for $ty {
                type Gradient = Self;
                type Adjoint = Self;
                #[inline(always)]
                fn blank(&self) -> Self { Adjoint::lazy_zero() }
            }
            impl<$($generics)*> Gradient for $ty {
                type Adjoint = Self;
                /// Adding 0 turns the lazy zero's sign positive.
                #[inline(always)]
                fn from_adjoint(adjoint: Self) -> Self { adjoint + Self::of(0.0) }
                #[inline(always)]
                fn into_adjoint(self) -> Self { self }
            }
            impl<$($generics)*> Adjoint for $ty {
                /// The optimiser removes `x + -0.0`, but must keep `x + 0.0`.
                #[inline(always)]
                fn lazy_zero() -> Self { Self::of(-0.0) }
                #[inline(always)]
                fn gain(&mut self, other: Self) { *self += other }
                #[inline(always)]
                fn leaves(&mut self, visit: &mut impl FnMut(Leaf<'_>)) {
                    self.parts(&mut |part| visit(Leaf::Number(part)));
                }
            }
            #[diagnostic::do_not_recommend]
            impl<$($generics)*> Rebuild for $ty {
                type Owned = Self;
                #[inline(always)]
                fn rebuild(&self, with: &mut Rebuilder<'_>) -> Self {
                    with.number.as_mut().map_or(*self, |replace| Self::of(replace(self.plain())))
                }
            }
            #[diagnostic::do_not_recommend]
            impl<$($generics)*> Seed for $ty {
                #[inline(always)]
                fn seed(&self) -> Self { Self::of(1.0) }
            }
            #[diagnostic::do_not_recommend]
            impl<$($generics)*> Operand for $ty {
                type Whole = Self;
                type Outline = Unread<Self>;
                #[inline(always)]
                fn whole(&self) -> Self { *self }
                #[inline(always)]
                fn outline(&self) -> Unread<Self> { Unread::default() }
            }
            impl<$($generics)*> Kept for $ty {
                type Adjoint = Self;
                #[inline(always)]
                fn number(&self) -> Self { *self }
                fn erased(&self) -> Erased<'_> { Erased::Number(self.plain()) }
            }
        };
    };
}

/// The operators of one of our own kinds of number, from the table.
macro_rules! operators {
    ($generics:tt $ty:ty) => {
        operators!(@binary $generics $ty, Add add AddAssign add_assign);
        operators!(@binary $generics $ty, Sub sub SubAssign sub_assign);
        operators!(@binary $generics $ty, Mul mul MulAssign mul_assign);
        operators!(@binary $generics $ty, Div div DivAssign div_assign);
        operators!(@binary $generics $ty, Rem rem RemAssign rem_assign);
        operators!(@fold $generics $ty, Sum sum add -0.0);
        operators!(@fold $generics $ty, Product product mul 1.0);
    };
    (@binary [$($generics:tt)*] $ty:ty, $op:ident $method:ident $assign:ident $assign_method:ident) => {
        impl<$($generics)*> std::ops::$op<&Self> for $ty {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: &Self) -> Self { std::ops::$op::$method(self, *other) }
        }
        impl<$($generics)*> std::ops::$assign for $ty {
            #[inline(always)]
            fn $assign_method(&mut self, other: Self) { *self = std::ops::$op::$method(*self, other) }
        }
        impl<$($generics)*> std::ops::$assign<&Self> for $ty {
            #[inline(always)]
            fn $assign_method(&mut self, other: &Self) { *self = std::ops::$op::$method(*self, *other) }
        }
    };
    (@fold [$($generics:tt)*] $ty:ty, $fold:ident $method:ident $op:ident $identity:literal) => {
        impl<$($generics)*> std::iter::$fold for $ty {
            fn $method<I: Iterator<Item = Self>>(items: I) -> Self { items.fold(Self::of($identity), Self::$op) }
        }
        impl<'a, $($generics)*> std::iter::$fold<&'a Self> for $ty {
            fn $method<I: Iterator<Item = &'a Self>>(items: I) -> Self { items.copied().$method() }
        }
    };
}

/// The by-value operators of a number that evaluates them as it does any other formula.
macro_rules! evaluated_operators {
    ($generics:tt $ty:ty) => {
        evaluated_operators!($generics $ty, Neg neg negated);
        evaluated_operators!($generics $ty, Add add plus other);
        evaluated_operators!($generics $ty, Sub sub minus other);
        evaluated_operators!($generics $ty, Mul mul times other);
        evaluated_operators!($generics $ty, Div div over other);
        evaluated_operators!($generics $ty, Rem rem modulo other);
    };
    ([$($generics:tt)*] $ty:ty, $op:ident $method:ident $entry:ident $($other:ident)?) => {
        impl<$($generics)*> std::ops::$op for $ty {
            type Output = Self;
            #[inline(always)]
            fn $method(self $(, $other: Self)?) -> Self { self.$entry($($other)?) }
        }
    };
}
pub(super) use {evaluated_operators, operators, real};
