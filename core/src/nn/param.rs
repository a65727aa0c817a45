//! The tensors that training changes.

use super::identity::{Holder, ParamMut};
use super::visit::{Part, PartMut, Path, Visit, VisitMut};
use super::{Convert, Converter, Module};
use crate::adjoint::{Differentiable, Rebuild, Rebuilder, Same, Slot, TensorsOnly, Variable};
use crate::device::Float;
use crate::graph::{AnyTensor, no_grad};
use crate::shape::Shape;
use crate::tensor::Tensor;
use crate::tensor::arithmetic::tensor_operators;
use shapegrad_macros::companion;
use std::fmt;
use std::ops::{AddAssign, Deref, SubAssign};

/// A tensor that an optimiser trains. It derefs to [`Tensor`], and is a leaf of the tape unless it is frozen.
///
/// A parameter has an identity, by which optimisers keep their state. Cloning a model gives its parameters new ones,
/// and those that were [tied](Self::tied) are tied in the clone.
///
/// It is also a [`Module`], whose `to_device` moves it. For a copy of its values, write `w.detach().to_device(..)`.
///
/// ```
/// use shapegrad::prelude::*;
///
/// let mut w = Param::new(Tensor::new([1.0_f32, 2.0]));
/// (&w * &w).sum().backward();
/// w -= w.grad().unwrap() * 0.25;
/// assert_eq!(w.to_vec(), [0.5, 1.0]);
/// ```
pub struct Param<S, E = f32> {
    value: Tensor<S, E>,
    holder: Holder,
}

impl<S: Shape, E: Float> Param<S, E> {
    /// A new parameter with these values. No gradient flows back to the tensor.
    pub fn new(value: Tensor<S, E>) -> Self {
        Param::held(&value.raw, Holder::new(false))
    }

    fn held(value: &AnyTensor, holder: Holder) -> Self {
        Param { value: Tensor::from_raw(holder.adopt(value)), holder }
    }

    /// This same parameter, for a second place in a model. It is stepped once, with the sum of both gradients.
    ///
    /// Change a tied parameter through a model that holds all its places, as [`Module::set_named`] does.
    pub fn tied(&self) -> Self {
        Param { value: self.value.clone(), holder: self.holder.tied() }
    }

    /// Whether the two are one parameter.
    pub fn is_tied_to(&self, other: &Self) -> bool {
        self.holder.id() == other.holder.id()
    }

    /// Whether [`freeze`](Module::freeze) has taken this parameter out of training.
    pub fn is_frozen(&self) -> bool {
        self.holder.is_frozen()
    }

    /// The value as a tensor, whose gradient flows to this parameter.
    ///
    /// It hides [`Clone::clone`], which makes a new parameter, so that `self.weight.clone()` in a forward pass does
    /// not lose the gradient.
    #[allow(clippy::should_implement_trait)]
    pub fn clone(&self) -> Tensor<S, E> {
        self.value.clone()
    }

    #[companion]
    pub fn clone(&self) -> (Tensor<S, E>, Same<Slot>) {
        (self.value.clone(), Same::default())
    }

    /// Replaces the values. The identity and the device stay, and so does an optimiser's state for it.
    ///
    /// # Panics
    /// If a run-time size differs, or the parameter is tied.
    #[track_caller]
    pub fn set(&mut self, value: &Tensor<S, E>) {
        let (own, given) = (self.raw.dims(), value.raw.dims());
        assert!(own == given, "set: the parameter has shape {own:?}, but the value has shape {given:?}");
        assert!(
            !self.holder.is_tied(),
            "set: this parameter is tied; use `set_named` or `update` on a model that holds all its places"
        );
        self.erased().set(&value.raw);
    }

    fn erased(&mut self) -> ParamMut<'_> {
        ParamMut { value: &mut self.value.raw, holder: &mut self.holder }
    }
}

impl<S, E> Deref for Param<S, E> {
    type Target = Tensor<S, E>;
    #[inline]
    fn deref(&self) -> &Tensor<S, E> {
        &self.value
    }
}

impl<S: Shape, E: Float> From<Tensor<S, E>> for Param<S, E> {
    fn from(value: Tensor<S, E>) -> Self {
        Param::new(value)
    }
}

impl<S, E> Clone for Param<S, E> {
    fn clone(&self) -> Self {
        let (mut value, holder) = (self.value.clone(), self.holder.copied());
        value.raw = holder.adopt(&value.raw);
        Param { value, holder }
    }
}

impl<S, E> fmt::Debug for Param<S, E> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let state = if self.holder.is_frozen() { ", frozen" } else { "" };
        write!(formatter, "Param({:?}, {}{state})", self.raw.dims(), self.raw.dtype())
    }
}

impl<S, E> fmt::Display for Param<S, E> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.raw, formatter)
    }
}

tensor_operators!(Param);

macro_rules! assignments {
    ($($assign:ident $method:ident)*) => {$(
        /// Changes the values as [`Param::set`] does. No gradient flows through the change.
        impl<S: Shape, E: Float, R> $assign<R> for Param<S, E>
        where
            Tensor<S, E>: $assign<R>,
        {
            #[track_caller]
            fn $method(&mut self, right: R) {
                let mut value = self.value.clone();
                no_grad(|| value.$method(right));
                self.set(&value);
            }
        }
    )*};
}
assignments!(AddAssign add_assign SubAssign sub_assign);

#[diagnostic::do_not_recommend]
impl<S: Shape, E: Float> Module for Param<S, E> {
    fn visit<'a>(&'a self, path: &Path<'_>, visit: &mut Visit<'a, '_>) {
        visit(path, Part::Param(super::visit::ParamRef { value: &self.value.raw, holder: &self.holder }));
    }

    #[inline]
    fn visit_mut<'a>(&'a mut self, visit: &mut VisitMut<'a, '_>) {
        visit(PartMut::Param(self.erased()));
    }
}

impl<S: Shape, E: Float, To: Float> Convert<Param<S, To>> for Param<S, E> {
    fn convert_with(&self, converter: &mut Converter) -> Param<S, To> {
        let (value, holder) = converter.parameter(&self.raw, &self.holder, To::DTYPE);
        Param { value: Tensor::from_raw(value), holder }
    }
}

#[diagnostic::do_not_recommend]
impl<S: Shape, E: crate::Element> Differentiable for Param<S, E> {
    type Gradient = Tensor<S, E>;
    type Adjoint = Slot;
    #[inline]
    fn blank(&self) -> Slot {
        self.holder.blank(&self.raw)
    }
}

#[diagnostic::do_not_recommend]
impl<S: Shape, E: crate::Element> Rebuild for Param<S, E> {
    type Owned = Self;
    fn rebuild(&self, with: &mut Rebuilder<'_>) -> Self {
        Param { value: self.value.rebuild(with), holder: self.holder.stand_in() }
    }
}

#[diagnostic::do_not_recommend]
impl<S, E> Variable for Param<S, E> {}

#[diagnostic::do_not_recommend]
impl<S: Shape, E: crate::Element> crate::number::Operand for Param<S, E> {
    type Whole = <Tensor<S, E> as crate::number::Operand>::Whole;
    type Outline = <Tensor<S, E> as crate::number::Operand>::Outline;
    fn whole(&self) -> Self::Whole {
        Tensor::whole(self)
    }
    fn outline(&self) -> Self::Outline {
        Tensor::outline(self)
    }
}

#[diagnostic::do_not_recommend]
impl<S, E> TensorsOnly for Param<S, E> {}
