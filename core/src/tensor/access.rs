//! Reading sizes and values out of a tensor. A value that is read out is a constant.

use super::Tensor;
use crate::device::{DType, Element, cpu};
use crate::rules;
use crate::shape::Shape;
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

    /// The elements in row-major order.
    #[track_caller]
    pub fn to_vec(&self) -> Vec<E> {
        cpu::to_vec(self.raw.read("to_vec"))
    }

    /// The elements in row-major order: borrowed if they lie that way, and copied if this is a strided view.
    #[track_caller]
    pub fn as_slice(&self) -> Cow<'_, [E]> {
        self.raw.read("as_slice").as_slice().map_or_else(|| self.to_vec().into(), |bits| E::borrow_bits(bits).into())
    }

    /// The element at an index, such as `[2, 0]`, or `None` if it is out of range.
    #[track_caller]
    pub fn get(&self, index: S::Index) -> Option<E> {
        let array = self.raw.read("get");
        let inside = index.as_ref().iter().zip(array.dims().iter()).all(|(i, size)| i < size);
        inside.then(|| array.element(index.as_ref()))
    }

    /// The element at an index, such as `[2, 0]`.
    ///
    /// # Panics
    /// If the index is out of range.
    #[track_caller]
    pub fn at(&self, index: S::Index) -> E {
        self.raw.read("at");
        match self.get(index) {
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
        self.raw.read("==").dims() == other.raw.dims() && self.as_slice() == other.as_slice()
    }
}
