//! Reading sizes and values out of a tensor. A value that is read out is a constant.
//!
//! A read waits for a GPU, and panics with the first fault that it has had since the last one.

use super::Tensor;
use crate::device::{DType, Device, Dims, Element, Layout, cpu};
use crate::graph::{AnyTensor, trace};
use crate::shape::{NoAxes, Shape};
use crate::{Result, rules};
use shapegrad_macros::primitive;
use std::borrow::Cow;

impl<S: Shape, E: Element> Tensor<S, E> {
    /// The size of each axis.
    ///
    /// Shape: a tensor of `N` axes gives a `[usize; N]`.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// assert_eq!(Tensor::<shape![2, 3]>::zeros().sizes(), [2, 3]);
    /// ```
    #[doc(alias = "shape")]
    #[track_caller]
    pub fn sizes(&self) -> S::Index {
        let mut sizes = S::Index::default();
        sizes.as_mut().copy_from_slice(self.raw.sizes());
        sizes
    }

    /// The number of elements.
    ///
    /// Shape: any. The result is the product of the sizes.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// assert_eq!(Tensor::<shape![2, 3]>::zeros().numel(), 6);
    /// ```
    #[doc(alias = "len")]
    #[track_caller]
    pub fn numel(&self) -> usize {
        self.raw.numel()
    }

    /// The element type, as a value.
    ///
    /// Shape: any.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// assert_eq!(Tensor::new([1_u8, 2]).dtype(), shapegrad::DType::U8);
    /// ```
    pub fn dtype(&self) -> DType {
        E::DTYPE
    }

    /// Where the elements are.
    ///
    /// Shape: any.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// assert_eq!(Tensor::new([1.0, 2.0]).device(), Device::default());
    /// ```
    pub fn device(&self) -> Device {
        self.raw.device()
    }

    /// The same values on a device.
    ///
    /// The gradient flows back to this one.
    ///
    /// Shape: unchanged.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let y = Tensor::new([1.0, 2.0]).to_device(&Device::default())?;
    /// assert_eq!(y.to_array(), [1.0, 2.0]);
    /// # Ok::<(), shapegrad::Error>(())
    /// ```
    ///
    /// # Errors
    /// If there is no room there, or a GPU that the values leave has had a fault since it was last read.
    #[doc(alias("to", "cuda", "cpu"))]
    #[primitive]
    pub fn to_device(&self, #[constant] device: &Device) -> Result<Self> {
        rules::to_device(&self.raw, *device)
    }

    /// The elements in row-major order.
    ///
    /// Shape: any. The result is flat.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// assert_eq!(Tensor::new([[1, 2], [3, 4]]).t().to_vec(), [1, 3, 2, 4]);
    /// ```
    ///
    /// # Panics
    /// If the tensor's GPU has had a fault since it was last read.
    #[doc(alias = "tolist")]
    #[track_caller]
    pub fn to_vec(&self) -> Vec<E> {
        cpu::to_vec(&self.raw.read("to_vec"))
    }

    /// The elements in row-major order: borrowed if they lie that way, and copied from a strided view or a GPU.
    ///
    /// Shape: any. The result is flat.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let x = Tensor::new([[1, 2], [3, 4]]);
    /// assert_eq!(*x.values(), [1, 2, 3, 4]);
    /// ```
    ///
    /// # Panics
    /// If the tensor's GPU has had a fault since it was last read.
    #[doc(alias = "as_slice")]
    #[track_caller]
    pub fn values(&self) -> Cow<'_, [E]> {
        match self.raw.read("values") {
            Cow::Borrowed(array) if array.is_contiguous() => E::borrow_bits(array.values()).into(),
            array => cpu::to_vec(&array).into(),
        }
    }

    /// The element at an index, such as `[2, 0]`, or `None` if it is out of range.
    ///
    /// Shape: any. The index has one entry for each axis.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let x = Tensor::new([[1, 2], [3, 4]]);
    /// assert_eq!((x.get([1, 0]), x.get([2, 0])), (Some(3), None));
    /// ```
    ///
    /// # Panics
    /// If the tensor's GPU has had a fault since it was last read.
    #[track_caller]
    pub fn get(&self, index: S::Index) -> Option<E> {
        self.element("get", index)
    }

    #[track_caller]
    fn element(&self, name: &'static str, index: S::Index) -> Option<E> {
        let (array, index) = (self.raw.array(), index.as_ref());
        if !index.iter().zip(array.dims().iter()).all(|(i, size)| i < size) {
            trace::hand_out_sizes(name, array.dims());
            return None;
        }
        if array.device().is_cpu() {
            return Some(self.raw.read(name).element(index));
        }
        // Only this one leaves the GPU.
        let one = Layout { offset: array.layout().position(index), ..Layout::row_major(Dims::default()) };
        Some(AnyTensor::from(array.view(one)).read(name).element(&[]))
    }

    /// The element at an index, such as `[2, 0]`.
    ///
    /// Shape: any. The index has one entry for each axis.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// assert_eq!(Tensor::new([[1, 2], [3, 4]]).at([1, 0]), 3);
    /// ```
    ///
    /// # Panics
    /// If the index is out of range, or the tensor's GPU has had a fault since it was last read.
    #[track_caller]
    pub fn at(&self, index: S::Index) -> E {
        match self.element("at", index) {
            Some(element) => element,
            None => panic!("at: index {index:?} is out of range for shape {:?}", self.raw.dims()),
        }
    }

    /// The same values in another element type, converted as `as` does.
    ///
    /// Between floats, the gradient passes through.
    ///
    /// Shape: unchanged.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let y: Tensor<shape![2], i64> = Tensor::new([1.9_f32, -2.9]).cast();
    /// assert_eq!(y.to_array(), [1, -2]);
    /// ```
    #[doc(alias("to", "to_dtype", "astype", "float", "long"))]
    #[primitive]
    pub fn cast<To: Element>(&self) -> Tensor<S, To> {
        rules::cast(&self.raw, To::DTYPE)
    }

    /// The one element.
    ///
    /// Shape: `[]` gives a plain number.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// assert_eq!(Tensor::new([1.0, 2.0]).sum().item(), 3.0);
    /// ```
    ///
    /// # Panics
    /// If the tensor's GPU has had a fault since it was last read.
    #[track_caller]
    pub fn item(&self) -> E
    where
        S: NoAxes,
    {
        self.raw.read("item").element(&[])
    }
}

/// Implemented for nothing, so that `x[0]` is answered with what to write.
#[diagnostic::on_unimplemented(
    message = "a tensor is not indexed with `[..]`",
    label = "`select::<0>(i)` gives a row, and `narrow` a range of them",
    note = "`at([i, j])` reads an element as a plain number, which has no gradient"
)]
pub trait Subscript {}

#[doc(hidden)]
impl<S, E, I: Subscript> std::ops::Index<I> for Tensor<S, E> {
    type Output = E;

    fn index(&self, _: I) -> &E {
        unreachable!("no type is a subscript")
    }
}

/// Equal sizes and equal elements.
impl<S: Shape, E: Element> PartialEq for Tensor<S, E> {
    #[track_caller]
    fn eq(&self, other: &Self) -> bool {
        trace::refuse("==", "reads the values of two tensors, and what is done with the answer cannot be recorded");
        self.raw.dims() == other.raw.dims() && self.values() == other.values()
    }
}
