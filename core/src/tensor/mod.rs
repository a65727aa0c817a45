//! The typed tensor: a thin shell that checks shapes and element types, over one erased body.

/// The shape rule and the example of a generated method, from their pieces of text.
macro_rules! shape_and_example {
    ($shape:literal; $($code:expr),*) => {
        concat!("\n\nShape: ", $shape, "\n\n```\n# use shapegrad::prelude::*;\n", $($code,)* "\n```\n")
    };
}

mod access;
pub(crate) mod arithmetic;
mod attention;
#[allow(missing_docs)] // Its traits are public only to the macro.
pub(crate) mod constant;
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
mod random;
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
pub(crate) use norm::affine;
pub use pointwise::Map;
pub(crate) use primitive::as_number;
pub use primitive::{Calls, Primitive, linearize};
pub use recurrent::LstmState;
pub(crate) use recurrent::{GruGates, LstmGates};

use crate::device::Element;
use crate::graph::AnyTensor;
use crate::shape::Shape;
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
///
/// # Shape rules
/// Each method states its rule on a line that starts with "Shape:", where `..` stands for any leading axes. An axis `A`
/// counts from 0, or back from the end if it is negative. Fixed sizes and the names of axes are checked at compile
/// time. Sizes that are known only at run time are checked by the op, which panics at the caller's line. So does an op
/// whose tensors are on different devices.
///
/// # Ops in traits
/// The prelude brings in those that take several tensors or an index: `(a, b).concat::<0>()` from [`TensorPair`],
/// `stack` from [`TensorArray`] and [`TensorList`], `gather` and its kin from [`Indexing`], and [`Map`].
///
/// # Operators
/// `+`, `-`, `*`, `/` and `%` take tensors, references to them and numbers, on either side. `&`, `|`, `^` and `!` take
/// masks. Integers wrap on overflow; as in Rust, their `/` rounds toward zero and panics on a divisor of 0.
///
/// Shape: the two broadcast. Axes pair up from the end, and one that is missing or has a fixed size of 1 repeats.
///
/// ```
/// # use shapegrad::prelude::*;
/// let (column, row) = (Tensor::new([[10.0], [20.0]]), Tensor::new([1.0, 2.0, 3.0]));
/// let y: Tensor<shape![2, 3]> = &column + &row * 2.0;
/// assert_eq!(y.to_array(), [[12.0, 14.0, 16.0], [22.0, 24.0, 26.0]]);
/// ```
pub struct Tensor<S, E = f32> {
    pub(crate) raw: AnyTensor,
    types: PhantomData<fn() -> (S, E)>,
}

/// A tensor with no axes and one element, which [`item`](Tensor::item) reads.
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

impl<S, E> From<&Tensor<S, E>> for AnyTensor {
    fn from(tensor: &Tensor<S, E>) -> AnyTensor {
        tensor.raw.clone()
    }
}

/// Checks the shape and the element type.
impl<S: Shape, E: Element> TryFrom<AnyTensor> for Tensor<S, E> {
    type Error = Error;

    fn try_from(raw: AnyTensor) -> Result<Self> {
        ensure!(raw.dtype() == E::DTYPE, "expected a tensor of {}, found one of {}", E::DTYPE, raw.dtype());
        view::ensure_fits::<S>(raw.dims())?;
        Ok(Tensor::from_raw(raw))
    }
}
