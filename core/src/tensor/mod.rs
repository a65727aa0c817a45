//! The typed tensor: a thin shell that checks shapes and element types, over one erased body.

mod access;
pub(crate) mod arithmetic;
mod attention;
mod conv;
mod conv_transpose;
mod create;
mod display;
mod erased;
mod gradient;
mod index;
mod join;
#[cfg(feature = "linalg")]
mod linalg;
mod list;
mod loss;
mod mask;
mod matmul;
mod nested;
mod norm;
#[allow(missing_docs)] // It is public only to generated code.
pub(crate) mod operand;
mod order;
mod pad;
mod pointwise;
mod pool;
mod primitive;
mod recurrent;
mod reduce;
mod resize;
mod slice;
mod triangle;
mod view;

pub use arithmetic::TensorOrNumber;
pub use attention::{Attend, MaskElement, Rotary};
pub use index::Indexing;
pub use join::{TensorArray, TensorPair};
pub use list::TensorList;
pub use loss::{LabelOptions, Mean, Reduction, Sum, Unreduced};
pub use pointwise::Map;
pub(crate) use primitive::as_number;
pub use primitive::{Calls, Primitive, linearize};
pub use recurrent::LstmState;

use crate::device::Element;
use crate::graph::AnyTensor;
use crate::shape::{Shape, ShapeError};
use crate::{Error, Result, error::ensure};
use std::marker::PhantomData;

/// An array of elements `E` with shape `S`, such as `Tensor<shape![Batch, 784]>`.
///
/// A tensor never changes once it is made, so a clone or a view shares its memory and costs next to nothing.
///
/// ```
/// use shapegrad::prelude::*;
///
/// let x = Tensor::new([1.0_f32, 2.0, 3.0]).requires_grad();
/// (&x * &x).sum().backward();
/// assert_eq!(x.grad().unwrap().to_vec(), [2.0, 4.0, 6.0]);
/// ```
pub struct Tensor<S, E = f32> {
    pub(crate) raw: AnyTensor,
    types: PhantomData<fn() -> (S, E)>,
}

/// A tensor with no axes and one element.
pub type Scalar<E = f32> = Tensor<(), E>;

impl<S: Shape, E: Element> Tensor<S, E> {
    /// The caller vouches for the shape and the element type.
    #[inline]
    #[track_caller]
    pub(crate) fn from_raw(raw: AnyTensor) -> Self {
        debug_assert!(
            S::admits(raw.dims()) && raw.dtype() == E::DTYPE,
            "{raw:?} is no {} of {}",
            S::describe(),
            E::DTYPE
        );
        Tensor { raw, types: PhantomData }
    }
}

impl<S, E> Clone for Tensor<S, E> {
    #[inline]
    fn clone(&self) -> Self {
        Tensor { raw: self.raw.clone(), types: PhantomData }
    }
}

impl<S, E> From<Tensor<S, E>> for AnyTensor {
    fn from(tensor: Tensor<S, E>) -> AnyTensor {
        tensor.raw
    }
}

/// Checks the shape and the element type.
impl<S: Shape, E: Element> TryFrom<AnyTensor> for Tensor<S, E> {
    type Error = Error;

    fn try_from(raw: AnyTensor) -> Result<Self> {
        ensure!(raw.dtype() == E::DTYPE, "expected a tensor of {}, found one of {}", E::DTYPE, raw.dtype());
        if !S::admits(raw.dims()) {
            return Err(ShapeError::Mismatch { found: raw.dims().to_vec(), shape: S::describe() }.into());
        }
        Ok(Tensor::from_raw(raw))
    }
}
