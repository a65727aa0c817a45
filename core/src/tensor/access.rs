//! Reading sizes and values out of a tensor. A value that is read out is a constant.
//!
//! A read waits for a GPU, and panics with the first fault that it has had since the last one.

use super::Tensor;
use crate::device::{DType, Device, Dims, Element, Layout, cpu};
use crate::graph::{AnyTensor, trace};
use crate::shape::Shape;
use crate::{Result, rules};
use shapegrad_macros::primitive;
use std::borrow::Cow;

impl<S: Shape, E: Element> Tensor<S, E> {
    /// The size of each axis.
    #[track_caller]
    pub fn sizes(&self) -> S::Index {
        let mut sizes = S::Index::default();
        sizes.as_mut().copy_from_slice(self.raw.sizes());
        sizes
    }

    /// The number of elements.
    #[track_caller]
    pub fn numel(&self) -> usize {
        self.raw.numel()
    }

    /// The element type, as a value.
    pub fn dtype(&self) -> DType {
        E::DTYPE
    }

    /// Where the elements are.
    pub fn device(&self) -> Device {
        self.raw.device()
    }

    /// The same values on a device. The gradient flows back to this one.
    ///
    /// # Errors
    /// If there is no room there, or a GPU that the values leave has had a fault since it was last read.
    #[primitive]
    pub fn to_device(&self, #[constant] device: &Device) -> Result<Self> {
        rules::to_device(&self.raw, *device)
    }

    /// The elements in row-major order.
    #[track_caller]
    pub fn to_vec(&self) -> Vec<E> {
        cpu::to_vec(&self.raw.read("to_vec"))
    }

    /// The elements in row-major order: borrowed if they lie that way, and copied from a strided view or a GPU.
    #[track_caller]
    pub fn as_slice(&self) -> Cow<'_, [E]> {
        match self.raw.read("as_slice") {
            Cow::Borrowed(array) if array.is_contiguous() => E::borrow_bits(array.values()).into(),
            array => cpu::to_vec(&array).into(),
        }
    }

    /// The element at an index, such as `[2, 0]`, or `None` if it is out of range.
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
    /// # Panics
    /// If the index is out of range.
    #[track_caller]
    pub fn at(&self, index: S::Index) -> E {
        match self.element("at", index) {
            Some(element) => element,
            None => panic!("at: index {index:?} is out of range for shape {:?}", self.raw.dims()),
        }
    }

    /// The same values in another element type, converted as `as` does. Between floats, the gradient passes through.
    #[primitive]
    pub fn cast<To: Element>(&self) -> Tensor<S, To> {
        rules::cast(&self.raw, To::DTYPE)
    }
}

impl<E: Element> Tensor<(), E> {
    /// The one element.
    #[track_caller]
    pub fn item(&self) -> E {
        self.raw.read("item").element(&[])
    }
}

/// Equal sizes and equal elements.
impl<S: Shape, E: Element> PartialEq for Tensor<S, E> {
    #[track_caller]
    fn eq(&self, other: &Self) -> bool {
        trace::refuse("==", "reads the values of two tensors, and what is done with the answer cannot be recorded");
        self.raw.dims() == other.raw.dims() && self.as_slice() == other.as_slice()
    }
}
