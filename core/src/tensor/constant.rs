//! Holding an expression constant.

use crate::adjoint::{Rebuild, Rebuilder};
use crate::graph::AnyTensor;
use crate::{Element, Tensor, shape::Shape};

/// The value of an expression, as a constant: no gradient passes through it, in derived code or on the tape.
///
/// In a `#[differentiable]` body, the expression runs as written, so it may call anything. A reference to a tensor
/// gives an owned tensor.
///
/// ```
/// # use shapegrad::prelude::*;
/// #[differentiable]
/// fn f(x: f64) -> f64 {
///     x * constant!(format!("{x}").len() as f64 + x)
/// }
///
/// assert_eq!(f::grad(3.0), 4.0);
/// ```
#[macro_export]
macro_rules! constant {
    ($value:expr $(,)?) => {
        match $value {
            value => {
                #[allow(unused_imports)]
                use $crate::__private::{HoldAnything as _, HoldDifferentiable as _, HoldTensor as _};
                (&&$crate::__private::type_of(&value)).__holder()(value)
            }
        }
    };
}

/// A copy that no derivative passes through.
#[inline]
fn held<T: Rebuild + ?Sized>(value: &T) -> T::Owned {
    value.rebuild(&mut Rebuilder { tensor: &mut AnyTensor::detach, number: Some(&mut std::convert::identity) })
}

type Type<T> = std::marker::PhantomData<fn() -> T>;

/// Method lookup picks the first of these three that fits.
pub trait HoldDifferentiable<T> {
    fn __holder(self) -> fn(T) -> T;
}

impl<T: Rebuild<Owned = T>> HoldDifferentiable<T> for &&Type<T> {
    #[inline(always)]
    fn __holder(self) -> fn(T) -> T {
        |value| held(&value)
    }
}

pub trait HoldTensor<T, Owned> {
    fn __holder(self) -> fn(T) -> Owned;
}

impl<'a, S: Shape, E: Element> HoldTensor<&'a Tensor<S, E>, Tensor<S, E>> for &&Type<&'a Tensor<S, E>> {
    fn __holder(self) -> fn(&'a Tensor<S, E>) -> Tensor<S, E> {
        held
    }
}

pub trait HoldAnything<T> {
    fn __holder(self) -> fn(T) -> T;
}

impl<T> HoldAnything<T> for &Type<T> {
    #[inline(always)]
    fn __holder(self) -> fn(T) -> T {
        std::convert::identity
    }
}
