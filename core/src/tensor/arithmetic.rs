//! `+`, `-`, `*`, `/` and `%` on tensors and numbers, by value and by reference.
//!
//! Integers are exact and wrap on overflow. As in Rust, their `/` rounds toward zero and panics on a divisor of 0.

use super::Tensor;
use crate::adjoint::Differentiable;
use crate::device::{Array, DType, Device, Element, Float, Numeric, Stored, bf16, f16, with_element};
use crate::graph::AnyTensor;
use crate::number::{Formula, Pointwise, table};
use crate::rules;
use crate::shape::{Broadcast, Expand, Shape};
use shapegrad_macros::primitive;
use std::borrow::Cow;
use std::marker::PhantomData;
use std::ops::{AddAssign, DivAssign, MulAssign, RemAssign, SubAssign};

/// The right side of an operator or of a method such as `pow`: a tensor, a reference to one, or a number.
///
/// A number takes the element type of the tensor on the left. A float beside an integer tensor does not compile, and
/// an integer that the tensor's type cannot hold is a panic.
#[diagnostic::on_unimplemented(message = "expected a tensor or a number, found `{Self}`")]
pub trait TensorOrNumber: Sealed {
    /// The shape that it broadcasts as.
    type Shape: Shape;
    /// Its element type, beside a tensor of `E`.
    type Element<E>;
    #[doc(hidden)]
    #[track_caller]
    fn erased(&self, dtype: DType, device: Device) -> Cow<'_, AnyTensor>;
}

pub trait Sealed {}

/// One impl for every number lets a literal's type stay open while the result's type is already known.
pub trait Number: Differentiable + Copy {
    /// The number as a tensor with no axes. An integer type must hold it exactly.
    fn scalar(self, dtype: DType, device: Device) -> AnyTensor;
}

/// A number that can be an element of type `E` without losing its fraction.
#[diagnostic::on_unimplemented(
    message = "cannot combine a `{Self}` with a tensor of `{E}`",
    label = "use a number of the tensor's own kind, or convert the tensor, as with `.cast::<f32>()`"
)]
pub trait Suits<E>: Number {}

macro_rules! numbers {
    ($($ty:ty)* => $elements:ident, $scalar:expr) => {$(
        impl Number for $ty {
            #[inline]
            #[track_caller]
            fn scalar(self, dtype: DType, device: Device) -> AnyTensor { $scalar(self as _, dtype, device) }
        }
        #[diagnostic::do_not_recommend]
        impl<E: $elements> Suits<E> for $ty {}
    )*};
}
numbers!(f32 f64 => Float, float_scalar);
numbers!(u8 u32 usize i32 i64 => Numeric, integer_scalar);

impl Number for bool {
    fn scalar(self, dtype: DType, device: Device) -> AnyTensor {
        integer_scalar(self.into(), dtype, device)
    }
}

#[diagnostic::do_not_recommend]
impl Suits<bool> for bool {}

#[inline]
fn float_scalar(value: f64, dtype: DType, device: Device) -> AnyTensor {
    AnyTensor::constant(device, dtype, [].into(), value)
}

#[track_caller]
fn integer_scalar(value: i128, dtype: DType, device: Device) -> AnyTensor {
    with_element!(dtype, E => {
        let element = if dtype.is_float() { E::from_float(value as f64) } else { E::from_integer(value as i64) };
        let fits = dtype.is_float() || i128::from(element.to_integer()) == value;
        assert!(fits, "the number {value} does not fit in a tensor of {dtype}; `cast` the tensor to a wider type");
        Array::scalar(device, element).into()
    })
}

/// Stands for the element type of a number `N`, which takes that of the tensor beside it.
pub struct Literal<N>(PhantomData<N>);

impl<N: Number> Sealed for N {}

#[diagnostic::do_not_recommend]
impl<N: Number> TensorOrNumber for N {
    type Shape = ();
    type Element<E> = Literal<N>;
    #[track_caller]
    fn erased(&self, dtype: DType, device: Device) -> Cow<'_, AnyTensor> {
        Cow::Owned(self.scalar(dtype, device))
    }
}

/// Holds when two tensors have one element type.
#[diagnostic::on_unimplemented(
    message = "cannot mix tensors of `{E}` and `{Self}`",
    label = "convert one side first, as with `.cast::<{E}>()`"
)]
pub trait Mix<E> {}

#[diagnostic::do_not_recommend]
impl<E: Element> Mix<E> for E {}

impl<E, N: Suits<E>> Mix<E> for Literal<N> {}

/// The type that a number has in arithmetic with a tensor of `E`. In half precision, `x / 1e5` would divide by infinity.
#[inline]
pub(crate) fn number_type<E: Element>() -> DType {
    if E::DTYPE.is_float() { E::DTYPE.computed_as() } else { E::DTYPE }
}

#[inline]
#[track_caller]
pub(crate) fn binary<S: Shape, E: Element>(
    op: &'static Pointwise,
    left: &AnyTensor,
    right: &AnyTensor,
) -> Tensor<S, E> {
    if number_type::<E>() != E::DTYPE && left.dtype() != right.dtype() {
        let wide = rules::pointwise(op, &[&left.cast(DType::F32), &right.cast(DType::F32)]).run();
        return Tensor::from_raw(wide.cast(E::DTYPE));
    }
    Tensor::from_raw(rules::pointwise(op, &[left, right]).run())
}

impl<S: Shape, E: Numeric> Tensor<S, E> {
    /// The absolute value of each element.
    ///
    /// Its slope at 0 is 0.
    ///
    /// Shape: unchanged.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// assert_eq!(Tensor::new([-2, 3]).abs().to_array(), [2, 3]);
    /// ```
    #[primitive]
    pub fn abs(&self) -> Self {
        rules::pointwise(table::Abs::op(), &[&self.raw])
    }

    /// The larger of each pair, or NaN if either is.
    ///
    /// At a tie each gets half the gradient.
    ///
    /// Shape: the two broadcast.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// assert_eq!(Tensor::new([1, 5]).maximum(3).to_array(), [3, 5]);
    /// ```
    ///
    /// # Panics
    /// If run-time sizes do not broadcast, or an integer type cannot hold the number.
    #[doc(alias = "clamp_min")]
    #[primitive]
    pub fn maximum<R>(&self, other: R) -> Tensor<<S as Broadcast<R::Shape>>::Out, E>
    where
        R: TensorOrNumber<Element<E>: Mix<E>> + Differentiable,
        S: Broadcast<R::Shape>,
    {
        rules::pointwise(table::Maximum::op(), &[&self.raw, &other.erased(E::DTYPE, self.raw.device())])
    }

    /// The smaller of each pair, or NaN if either is.
    ///
    /// At a tie each gets half the gradient.
    ///
    /// Shape: the two broadcast.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// assert_eq!(Tensor::new([1, 5]).minimum(Tensor::new([2, 4])).to_array(), [1, 4]);
    /// ```
    ///
    /// # Panics
    /// If run-time sizes do not broadcast, or an integer type cannot hold the number.
    #[doc(alias = "clamp_max")]
    #[primitive]
    pub fn minimum<R>(&self, other: R) -> Tensor<<S as Broadcast<R::Shape>>::Out, E>
    where
        R: TensorOrNumber<Element<E>: Mix<E>> + Differentiable,
        S: Broadcast<R::Shape>,
    {
        rules::pointwise(table::Minimum::op(), &[&self.raw, &other.erased(E::DTYPE, self.raw.device())])
    }
}

/// Every operator, for a type `T<S, E>` that is or derefs to a tensor.
macro_rules! tensor_operators {
    ($owner:ident) => {
        tensor_operators!(@operand $owner<S, E>);
        tensor_operators!(@operand &$owner<S, E>);
    };
    (@operand $tensor:ty) => {
        const _: () = {
            use $crate::device::{DType, Element, Numeric};
            use $crate::number::{Formula, table};
            use $crate::shape::{Broadcast, Shape};
            use $crate::tensor::arithmetic::{Mix, Sealed, TensorOrNumber, binary, number_type};
            use $crate::{AnyTensor, Tensor};
            use std::ops::{Add, Div, Mul, Neg, Rem, Sub};

            impl<S: Shape, E: Element> Sealed for $tensor {}

            #[diagnostic::do_not_recommend]
            impl<S: Shape, E: Element> TensorOrNumber for $tensor {
                type Shape = S;
                type Element<Left> = E;
                fn erased(&self, _: DType, _: $crate::Device) -> std::borrow::Cow<'_, AnyTensor> {
                    std::borrow::Cow::Borrowed(&self.raw)
                }
            }

            impl<S: Shape, E: Numeric> Neg for $tensor {
                type Output = Tensor<S, E>;
                #[track_caller]
                fn neg(self) -> Tensor<S, E> {
                    Tensor::from_raw(-&self.raw)
                }
            }

            tensor_operators!(@binary $tensor: Add add Sub sub Mul mul Div div Rem rem);
        };
    };
    (@binary $tensor:ty: $($op:ident $method:ident)*) => {$(
        impl<S: Shape + Broadcast<R::Shape>, E: Numeric, R: TensorOrNumber<Element<E>: Mix<E>>> $op<R> for $tensor {
            type Output = Tensor<<S as Broadcast<R::Shape>>::Out, E>;
            #[inline]
            #[track_caller]
            fn $method(self, right: R) -> Self::Output {
                binary(table::$op::op(), &self.raw, &right.erased(number_type::<E>(), self.raw.device()))
            }
        }
        tensor_operators!(@number $tensor, $op $method: f32 f64 i32 i64 u32 u8);
    )*};
    (@number $tensor:ty, $op:ident $method:ident: $($number:ident)*) => {$(
        impl<S: Shape, E: Numeric + $crate::tensor::arithmetic::WrittenAs<$number>> $op<$tensor> for $number {
            type Output = Tensor<S, E>;
            #[inline]
            #[track_caller]
            fn $method(self, right: $tensor) -> Tensor<S, E> {
                binary(table::$op::op(), &self.erased(number_type::<E>(), right.raw.device()), &right.raw)
            }
        }
    )*};
}
pub(crate) use tensor_operators;
tensor_operators!(Tensor);

/// The one type of number that can stand to the left of a tensor of this element, so that a literal there infers.
#[diagnostic::on_unimplemented(
    message = "a `{N}` cannot stand to the left of a tensor of `{Self}`",
    label = "write the number in the tensor's own type, or put it on the right"
)]
pub trait WrittenAs<N> {}
impl WrittenAs<f32> for f16 {}
impl WrittenAs<f32> for bf16 {}
impl WrittenAs<f32> for f32 {}
impl WrittenAs<f64> for f64 {}
impl WrittenAs<i32> for i32 {}
impl WrittenAs<i64> for i64 {}
impl WrittenAs<u32> for u32 {}
impl WrittenAs<u8> for u8 {}

macro_rules! assignments {
    ($($assign:ident $method:ident $op:ident)*) => {$(
        /// Rebinds the variable to a new tensor. Clones and views of the old one keep its values.
        impl<S: Shape, E: Numeric, R: TensorOrNumber<Shape: Expand<S>, Element<E>: Mix<E>>> $assign<R> for Tensor<S, E> {
            #[track_caller]
            fn $method(&mut self, right: R) {
                *self = binary(table::$op::op(), &self.raw, &right.erased(number_type::<E>(), self.raw.device()));
            }
        }
    )*};
}
assignments!(AddAssign add_assign Add SubAssign sub_assign Sub MulAssign mul_assign Mul DivAssign div_assign Div RemAssign rem_assign Rem);
