//! The derivative of a conversion between numbers, by `as` or by `from`.

use crate::adjoint::{Adjoint, Derivative, Differentiable, Inert};
use crate::graph::Wanted;
use std::marker::PhantomData;

/// The derivative of `as` between numbers.
pub struct Converted<From, To>(PhantomData<fn(From) -> To>);

#[inline(always)]
pub fn converted<A: Differentiable, B: Differentiable>(_: &A, _: &B) -> Converted<A::Adjoint, B::Adjoint> {
    Converted(PhantomData)
}

/// `f64::from(x)` has the derivative of `x as f64`.
pub trait FromCompanion<T: Differentiable>: Differentiable + From<T> {
    /// The converted number, with its derivative.
    #[inline(always)]
    fn derivative_of_from(value: T) -> (Self, Converted<T::Adjoint, Self::Adjoint>) {
        (Self::from(value), Converted(PhantomData))
    }
}

impl<T: Differentiable> FromCompanion<T> for f32 where f32: From<T> {}
impl<T: Differentiable> FromCompanion<T> for f64 where f64: From<T> {}

macro_rules! conversions {
    ($($from:ident => $to:ident: |$value:pat_param| $back:expr, $forth:expr;)*) => {$(
        impl Derivative for Converted<$from, $to> {
            type In = ($from,);
            type Out = $to;
            #[inline(always)]
            fn pull(&self, $value: $to, (input,): (&mut $from,), _: Wanted) { input.gain($back) }
            #[inline(always)]
            fn push(&self, (&mut $value,): (&mut $from,)) -> $to { $forth }
        }
    )*};
}
conversions! {
    f32 => f32: |x| x, x;
    f64 => f64: |x| x, x;
    f32 => f64: |x| x as f32, x.into();
    f64 => f32: |x| x.into(), x as f32;
    Inert => f32: |_| Inert, Adjoint::lazy_zero();
    Inert => f64: |_| Inert, Adjoint::lazy_zero();
    Inert => Inert: |_| Inert, Inert;
}
