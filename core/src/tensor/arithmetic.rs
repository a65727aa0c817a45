//! `+`, `-`, `*` and `/` on tensors and numbers, by value and by reference.

use super::Tensor;
use crate::adjoint::Differentiable;
use crate::device::{DType, Element, Float};
use crate::graph::AnyTensor;
use crate::number::{Formula, Pointwise, table};
use crate::rules;
use crate::shape::{Expand, Shape};
use half::{bf16, f16};
use std::borrow::Cow;
use std::ops::{AddAssign, DivAssign, MulAssign, SubAssign};

/// The right side of an operator or of a method such as `pow`: a tensor, a reference to one, or a number.
///
/// A number takes the element type of the tensor on the left.
#[diagnostic::on_unimplemented(message = "expected a tensor or a number, found `{Self}`")]
pub trait TensorOrNumber: Sealed {
    /// The shape that it broadcasts as.
    type Shape: Shape;
    /// Its element type, beside a tensor of `E`.
    type Element<E>;
    #[doc(hidden)]
    fn erased(&self, dtype: DType) -> Cow<'_, AnyTensor>;
}

pub trait Sealed {}

/// One impl for every number lets a literal's type stay open while the result's type is already known.
pub trait Number: Differentiable + Copy {
    fn value(self) -> f64;
}

macro_rules! numbers {
    ($($ty:ty)*) => {$(
        impl Number for $ty {
            #[inline]
            fn value(self) -> f64 { self as f64 }
        }
    )*};
}
numbers!(f32 f64 u8 u32 usize i32 i64);

impl<N: Number> Sealed for N {}

#[diagnostic::do_not_recommend]
impl<N: Number> TensorOrNumber for N {
    type Shape = ();
    type Element<E> = E;
    fn erased(&self, dtype: DType) -> Cow<'_, AnyTensor> {
        Cow::Owned(AnyTensor::constant(dtype, [].into(), self.value()))
    }
}

/// Holds when two tensors have one element type.
#[diagnostic::on_unimplemented(
    message = "cannot mix tensors of `{E}` and `{Self}`",
    label = "convert one side first, as with `.cast::<{E}>()`"
)]
pub trait Mix<E> {}

#[diagnostic::do_not_recommend]
impl<E> Mix<E> for E {}

#[inline]
#[track_caller]
pub(crate) fn binary<S: Shape, E: Element>(op: &'static Pointwise, left: &AnyTensor, right: &AnyTensor) -> Tensor<S, E> {
    Tensor::from_raw(rules::pointwise(op, &[left, right]).run())
}

/// Every operator, for a type `T<S, E>` that is or derefs to a tensor.
macro_rules! tensor_operators {
    ($owner:ident) => {
        tensor_operators!(@operand $owner<S, E>);
        tensor_operators!(@operand &$owner<S, E>);
    };
    (@operand $tensor:ty) => {
        const _: () = {
            use $crate::device::{DType, Element, Float};
            use $crate::number::{Formula, table};
            use $crate::shape::{Broadcast, Shape};
            use $crate::tensor::arithmetic::{Mix, Sealed, TensorOrNumber, binary};
            use $crate::{AnyTensor, Tensor};
            use std::ops::{Add, Div, Mul, Neg, Sub};

            impl<S: Shape, E: Element> Sealed for $tensor {}

            #[diagnostic::do_not_recommend]
            impl<S: Shape, E: Element> TensorOrNumber for $tensor {
                type Shape = S;
                type Element<Left> = E;
                fn erased(&self, _: DType) -> std::borrow::Cow<'_, AnyTensor> {
                    std::borrow::Cow::Borrowed(&self.raw)
                }
            }

            impl<S: Shape, E: Float> Neg for $tensor {
                type Output = Tensor<S, E>;
                #[track_caller]
                fn neg(self) -> Tensor<S, E> {
                    Tensor::from_raw(-&self.raw)
                }
            }

            tensor_operators!(@binary $tensor: Add add Sub sub Mul mul Div div);
        };
    };
    (@binary $tensor:ty: $($op:ident $method:ident)*) => {$(
        impl<S: Shape + Broadcast<R::Shape>, E: Float, R: TensorOrNumber<Element<E>: Mix<E>>> $op<R> for $tensor {
            type Output = Tensor<<S as Broadcast<R::Shape>>::Out, E>;
            #[inline]
            #[track_caller]
            fn $method(self, right: R) -> Self::Output {
                binary(table::$op::op(), &self.raw, &right.erased(E::DTYPE))
            }
        }
        tensor_operators!(@number $tensor, $op $method: f32 f64);
    )*};
    (@number $tensor:ty, $op:ident $method:ident: $($number:ident)*) => {$(
        impl<S: Shape, E: Float + $crate::tensor::arithmetic::WrittenAs<$number>> $op<$tensor> for $number {
            type Output = Tensor<S, E>;
            #[inline]
            #[track_caller]
            fn $method(self, right: $tensor) -> Tensor<S, E> {
                binary(table::$op::op(), &self.erased(E::DTYPE), &right.raw)
            }
        }
    )*};
}
pub(crate) use tensor_operators;
tensor_operators!(Tensor);

/// The one type of number that can stand to the left of a tensor of this element, so that a literal there infers.
#[diagnostic::on_unimplemented(
    message = "a `{N}` cannot stand to the left of a tensor of `{Self}`",
    label = "put the number on the right, where any type will do"
)]
pub trait WrittenAs<N> {}
impl WrittenAs<f32> for f16 {}
impl WrittenAs<f32> for bf16 {}
impl WrittenAs<f32> for f32 {}
impl WrittenAs<f64> for f64 {}

macro_rules! assignments {
    ($($assign:ident $method:ident $op:ident)*) => {$(
        /// Rebinds the variable to a new tensor. Clones and views of the old one keep its values.
        impl<S: Shape, E: Float, R: TensorOrNumber<Shape: Expand<S>, Element<E>: Mix<E>>> $assign<R> for Tensor<S, E> {
            #[track_caller]
            fn $method(&mut self, right: R) {
                *self = binary(table::$op::op(), &self.raw, &right.erased(E::DTYPE));
            }
        }
    )*};
}
assignments!(AddAssign add_assign Add SubAssign sub_assign Sub MulAssign mul_assign Mul DivAssign div_assign Div);
