//! The tensors of a model that have no gradient.

use super::visit::{Part, Path, Visit, VisitMut};
use super::{Convert, Converter, Module};
use crate::Tensor;
use crate::device::Element;
use crate::graph::{AnyTensor, replay, trace};
use crate::shape::Shape;
use std::fmt;
use std::marker::PhantomData;
use std::sync::{Arc, Mutex, PoisonError};

/// A [`Buffer`] with its types erased.
pub struct Cell(Arc<Mutex<AnyTensor>>);

impl Cell {
    fn new(value: &AnyTensor) -> Cell {
        Cell(Arc::new(Mutex::new(value.array().clone().into())))
    }

    pub(crate) fn get(&self) -> AnyTensor {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// The buffer stays on its device.
    #[track_caller]
    pub(crate) fn set(&self, value: &AnyTensor) {
        // A GPU that has run out of memory must not cost the buffer its values.
        if !value.array().is_lost() {
            self.replace(&AnyTensor::from(value.array().clone()).on(self.get().device()));
        }
    }

    pub(crate) fn replace(&self, value: &AnyTensor) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = value.array().clone().into();
    }
}

/// A tensor that belongs to a model but has no gradient, such as a running mean or a mask.
///
/// It is a cell, so `forward` can change it through `&self`. A clone has its own.
///
/// ```
/// # use shapegrad::prelude::*;
/// let total = nn::Buffer::new(Tensor::new([1.0_f32, 2.0]));
/// total.set(&(total.get() * 2.0));
/// assert_eq!(total.get().to_vec(), [2.0, 4.0]);
/// ```
pub struct Buffer<S, E = f32> {
    cell: Cell,
    types: PhantomData<fn() -> (S, E)>,
}

impl<S: Shape, E: Element> Buffer<S, E> {
    /// A buffer with these values.
    pub fn new(value: Tensor<S, E>) -> Self {
        Buffer { cell: Cell::new(&value.raw), types: PhantomData }
    }

    /// The present values, as a constant.
    pub fn get(&self) -> Tensor<S, E> {
        Tensor::from_raw(self.cell.get())
    }

    /// Replaces the values. It does nothing while `checkpoint` runs a function for the second time.
    ///
    /// # Panics
    /// If a run-time size differs.
    #[track_caller]
    pub fn set(&self, value: &Tensor<S, E>) {
        let (own, given) = (*self.cell.get().dims(), *value.raw.dims());
        assert!(own == given, "set: the buffer has shape {own:?}, but the value has shape {given:?}");
        trace::refuse("set", "changes a buffer");
        if !replay::is_replaying() && !trace::is_on() {
            self.cell.set(&value.raw);
        }
    }
}

impl<S, E> Buffer<S, E> {
    /// A buffer whose changes are also this one's.
    pub(super) fn shared(&self) -> Self {
        Buffer { cell: Cell(self.cell.0.clone()), types: PhantomData }
    }
}

impl<S, E> Clone for Buffer<S, E> {
    fn clone(&self) -> Self {
        Buffer { cell: Cell::new(&self.cell.get()), types: PhantomData }
    }
}

impl<S, E> fmt::Debug for Buffer<S, E> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let value = self.cell.get();
        write!(formatter, "Buffer({:?}, {})", value.dims(), value.dtype())
    }
}

#[diagnostic::do_not_recommend]
impl<S: Shape, E: Element> Module for Buffer<S, E> {
    fn visit<'a>(&'a self, path: &Path<'_>, visit: &mut Visit<'a, '_>) {
        visit(path, Part::Buffer(&self.cell));
    }
    fn visit_mut<'a>(&'a mut self, _: &mut VisitMut<'a, '_>) {}
}

impl<S: Shape, E: Element, To: Element> Convert<Buffer<S, To>> for Buffer<S, E> {
    fn convert_with(&self, converter: &mut Converter) -> Buffer<S, To> {
        Buffer::new(self.get().convert_with(converter))
    }
}
