//! The eager tape, and tensors as differentiable values.

use super::Tensor;
use crate::adjoint::{Differentiable, Gradient, Rebuild, Rebuilder, Seed, Slot, TensorsOnly, Variable};
use crate::device::{Element, Float};
use crate::graph::{Call, Graph, Level, Node};
use crate::shape::{NoAxes, Shape};
use shapegrad_macros::primitive;

impl<S: Shape, E: Element> Tensor<S, E> {
    /// The same values as a new leaf of the tape: `backward` adds to its [`grad`](Self::grad).
    ///
    /// Shape: unchanged.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let x = Tensor::new([1.0_f32, 2.0]).requires_grad();
    /// x.square().sum().backward();
    /// assert_eq!(x.grad().unwrap().to_array(), [2.0, 4.0]);
    /// ```
    #[doc(alias = "requires_grad_")]
    #[must_use = "this returns the tracked tensor"]
    pub fn requires_grad(&self) -> Self
    where
        E: Float,
    {
        Tensor::from_raw(self.raw.on_leaf(Node::leaf()))
    }

    /// Whether gradients flow through this tensor.
    ///
    /// Shape: any.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let x = Tensor::new([1.0_f32, 2.0]);
    /// assert!(!x.is_tracked() && x.requires_grad().exp().is_tracked());
    /// ```
    pub fn is_tracked(&self) -> bool {
        self.raw.top_level().is_some()
    }

    /// Whether no op on the tape made this tensor.
    ///
    /// As in PyTorch, an untracked tensor is a leaf too.
    ///
    /// Shape: any.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let x = Tensor::new([1.0_f32, 2.0]).requires_grad();
    /// assert!(x.is_leaf() && !x.exp().is_leaf());
    /// ```
    pub fn is_leaf(&self) -> bool {
        self.raw.node(Level::TAPE).is_none_or(|node| node.op_name().is_none())
    }

    /// The sum of what `backward` has sent to this leaf.
    ///
    /// It is `None` until then, and for any other tensor.
    ///
    /// Shape: unchanged.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let x = Tensor::new([1.0_f32, 2.0]).requires_grad();
    /// assert!(x.grad().is_none());
    /// (&x * 3.0).sum().backward();
    /// assert_eq!(x.grad().unwrap().to_array(), [3.0, 3.0]);
    /// ```
    pub fn grad(&self) -> Option<Self>
    where
        E: Float,
    {
        self.raw.node(Level::TAPE)?.gradient()?.clone().map(Tensor::from_raw)
    }

    /// Forgets this leaf's gradient.
    ///
    /// Shape: any.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let x = Tensor::new([1.0_f32, 2.0]).requires_grad();
    /// x.sum().backward();
    /// x.zero_grad();
    /// assert!(x.grad().is_none());
    /// ```
    pub fn zero_grad(&self) {
        self.raw.node(Level::TAPE).and_then(|node| node.gradient()?.take());
    }

    /// The same values as a constant: no gradient passes through it.
    ///
    /// Shape: unchanged.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let x = Tensor::new([1.0_f32, 2.0]).requires_grad();
    /// (&x * x.detach()).sum().backward();
    /// assert_eq!(x.grad().unwrap().to_array(), [1.0, 2.0]);
    /// ```
    #[doc(alias = "stop_gradient")]
    #[primitive]
    pub fn detach(&self) -> Self {
        Call::composed("detach", [&self.raw], |inputs| inputs[0].detach())
    }

    /// [`backward`](Tensor::backward) for a tensor of any shape: the gradient is that of `(self * cotangent).sum()`.
    ///
    /// Shape: any. The cotangent has the same one.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let x = Tensor::new([1.0_f32, 2.0]).requires_grad();
    /// x.square().backward_with(&Tensor::new([1.0, 10.0]));
    /// assert_eq!(x.grad().unwrap().to_array(), [2.0, 40.0]);
    /// ```
    ///
    /// # Panics
    /// As [`backward`](Tensor::backward) does, and if the cotangent has other run-time sizes or is on another device.
    #[track_caller]
    pub fn backward_with(&self, cotangent: &Self)
    where
        E: Float,
    {
        let (own, given) = (self.raw.dims(), cotangent.raw.dims());
        assert!(own == given, "backward_with: the tensor has shape {own:?}, but the cotangent has shape {given:?}");
        let (own, given) = (self.device(), cotangent.device());
        assert!(own == given, "backward_with: the tensor is on {own}, but the cotangent is on {given}");
        self.raw.backward(&cotangent.raw, Graph::Free);
    }
}

impl<S: Shape, E: Float> Tensor<S, E> {
    /// Adds this value's gradient to each leaf that it depends on, and frees what the tape saved.
    ///
    /// Shape: `[]`. Each leaf's gradient has the leaf's shape.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let x = Tensor::new([1.0_f32, 2.0]).requires_grad();
    /// x.square().mean().backward();
    /// assert_eq!(x.grad().unwrap().to_array(), [1.0, 2.0]);
    /// ```
    ///
    /// # Panics
    /// If it depends on no leaf, or an earlier `backward` freed part of its graph. No gradient changes then.
    #[track_caller]
    pub fn backward(&self)
    where
        S: NoAxes,
    {
        self.raw.backward(&self.raw.scalar_like(1.0), Graph::Free);
    }

    /// As [`backward`](Self::backward), but keeps the graph for another pass.
    ///
    /// Shape: `[]`. Each leaf's gradient has the leaf's shape.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let x = Tensor::new(3.0_f32).requires_grad();
    /// let y = x.square();
    /// y.backward_retained();
    /// y.backward();
    /// assert_eq!(x.grad().unwrap().item(), 12.0);
    /// ```
    ///
    /// # Panics
    /// As [`backward`](Self::backward) does.
    #[doc(alias = "retain_graph")]
    #[track_caller]
    pub fn backward_retained(&self)
    where
        S: NoAxes,
    {
        self.raw.backward(&self.raw.scalar_like(1.0), Graph::Keep);
    }
}

#[diagnostic::do_not_recommend]
impl<S: Shape, E: Element> Differentiable for Tensor<S, E> {
    type Gradient = Self;
    type Adjoint = Slot;
    #[inline]
    fn blank(&self) -> Slot {
        Slot::blank(&self.raw)
    }
}

impl<S: Shape, E: Element> Gradient for Tensor<S, E> {
    type Adjoint = Slot;
    #[inline]
    fn from_adjoint(slot: Slot) -> Self {
        Tensor::from_raw(slot.into_gradient())
    }
    #[inline]
    fn into_adjoint(self) -> Slot {
        Slot::from_gradient(self.raw)
    }
}

#[diagnostic::do_not_recommend]
impl<S: Shape, E: Element> Rebuild for Tensor<S, E> {
    type Owned = Self;
    fn rebuild(&self, with: &mut Rebuilder<'_>) -> Self {
        Tensor::from_raw((with.tensor)(&self.raw))
    }
}

#[diagnostic::do_not_recommend]
impl<E: Float> Seed for Tensor<(), E> {
    fn seed(&self) -> Slot {
        Some(self.raw.scalar_like(1.0)).into()
    }
}

#[diagnostic::do_not_recommend]
impl<S, E: Float> Variable for Tensor<S, E> {}

#[diagnostic::do_not_recommend]
impl<S, E> TensorsOnly for Tensor<S, E> {}
