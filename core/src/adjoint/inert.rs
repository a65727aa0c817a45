//! Values that carry no gradient.

use super::{Adjoint, Differentiable, Gradient, Leaf, Rebuild, Rebuilder, TensorsOnly};
use crate::device::{DType, Device};
use crate::shape::Dim;
use std::ops::{Range, RangeFrom, RangeInclusive};

/// The gradient of a value that has none, such as an integer, a flag or a skipped field.
///
/// ```
/// # use shapegrad::{Inert, prelude::*};
/// #[differentiable]
/// fn power(pair: (f64, i32)) -> f64 {
///     pair.0.powi(pair.1)
/// }
///
/// assert_eq!(power::grad((3.0, 2)), (6.0, Inert));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Inert;

impl Adjoint for Inert {
    #[inline(always)]
    fn lazy_zero() -> Inert {
        Inert
    }
    #[inline(always)]
    fn gain(&mut self, _: Inert) {}
    fn leaves(&mut self, _: &mut impl FnMut(Leaf<'_>)) {}
}

impl Gradient for Inert {
    type Adjoint = Inert;
    fn from_adjoint(_: Inert) -> Inert {
        Inert
    }
    fn into_adjoint(self) -> Inert {
        Inert
    }
}

/// A value of any type, held as a constant.
#[derive(Clone)]
pub struct Fixed<T>(pub T);

macro_rules! inert {
    ($($([$($generics:tt)*])? $ty:path),*) => {$(
        impl<$($($generics)*)?> Differentiable for $ty {
            type Gradient = Inert;
            type Adjoint = Inert;
            #[inline(always)]
            fn blank(&self) -> Inert { Inert }
        }
        #[diagnostic::do_not_recommend]
        impl<$($($generics)*)?> Rebuild for $ty {
            type Owned = <Self as ToOwned>::Owned;
            fn rebuild(&self, _: &mut Rebuilder<'_>) -> Self::Owned { self.to_owned() }
        }
        #[diagnostic::do_not_recommend]
        impl<$($($generics)*)?> TensorsOnly for $ty {}
    )*};
}
pub(crate) use inert;
type Unit = ();
inert!(Inert, Unit, bool, char, str, String, DType, Device, [T: Clone] Fixed<T>, [T: Clone + Discrete] Range<T>);
inert!(u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize);

/// A type with no float in it, so that code which yields one can run as written.
#[diagnostic::on_unimplemented(
    message = "a `{Self}` would lose its gradient here",
    label = "this is taken to be an integer, a size or a flag",
    note = "if it is meant to be a constant, write `constant!(..)` around it"
)]
pub trait Discrete {}

macro_rules! discrete {
    ($([$($generics:tt)*] $ty:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Discrete for $ty {}
    )*};
    ($($ty:ty),*) => { discrete!($([] $ty),*); };
}
discrete!(bool, char, String, DType, Device, &[usize], u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize);
discrete!([D: Dim] D, [T: Discrete, const N: usize] [T; N]);
discrete!([T: Discrete] Range<T>, [T: Discrete] RangeInclusive<T>, [T: Discrete] RangeFrom<T>);

#[inline(always)]
pub fn discrete<T: Discrete>(value: T) -> T {
    value
}
