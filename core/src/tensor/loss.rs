//! Losses on distances. They are written out, as a macro would show in each message about a wrong shape.

mod labels;
mod options;
mod probabilities;

pub use options::{LabelOptions, Mean, Reduction, Sum, Unreduced};

use super::{Scalar, Tensor};
use crate::device::Float;
use crate::rules::{self, Reduce};
use crate::shape::{SameShape, Shape};
use shapegrad_macros::primitive;

/// Losses against a target of the same shape. One that would only broadcast is refused.
impl<S: Shape, E: Float> Tensor<S, E> {
    /// The mean squared difference from the target.
    #[doc(alias = "mse_loss")]
    #[primitive]
    pub fn mse<T: Shape>(&self, target: &Tensor<T, E>) -> Scalar<E>
    where
        S: SameShape<T>,
    {
        rules::mse(&self.raw, &target.raw, Reduce::Mean)
    }

    /// [`mse`](Self::mse) with any [`Reduction`].
    #[primitive]
    pub fn mse_with<T: Shape, R: Reduction>(
        &self,
        target: &Tensor<T, E>,
        #[constant] _reduction: R,
    ) -> Tensor<R::Out<S>, E>
    where
        S: SameShape<T>,
    {
        rules::mse(&self.raw, &target.raw, R::REDUCE)
    }

    /// The mean absolute difference from the target.
    #[doc(alias = "l1_loss")]
    #[primitive]
    pub fn l1<T: Shape>(&self, target: &Tensor<T, E>) -> Scalar<E>
    where
        S: SameShape<T>,
    {
        rules::l1(&self.raw, &target.raw, Reduce::Mean)
    }

    /// [`l1`](Self::l1) with any [`Reduction`].
    #[primitive]
    pub fn l1_with<T: Shape, R: Reduction>(
        &self,
        target: &Tensor<T, E>,
        #[constant] _reduction: R,
    ) -> Tensor<R::Out<S>, E>
    where
        S: SameShape<T>,
    {
        rules::l1(&self.raw, &target.raw, R::REDUCE)
    }

    /// The mean Huber loss: half the squared difference up to `delta`, and a straight line beyond.
    ///
    /// # Panics
    /// Unless `delta` is finite and above 0.
    #[doc(alias = "huber_loss")]
    #[primitive]
    pub fn huber<T: Shape>(&self, target: &Tensor<T, E>, #[constant] delta: f64) -> Scalar<E>
    where
        S: SameShape<T>,
    {
        rules::huber(&self.raw, &target.raw, delta, Reduce::Mean)
    }

    /// [`huber`](Self::huber) with any [`Reduction`].
    #[primitive]
    pub fn huber_with<T: Shape, R: Reduction>(
        &self,
        target: &Tensor<T, E>,
        #[constant] delta: f64,
        #[constant] _reduction: R,
    ) -> Tensor<R::Out<S>, E>
    where
        S: SameShape<T>,
    {
        rules::huber(&self.raw, &target.raw, delta, R::REDUCE)
    }

    /// [`huber`](Self::huber) divided by its bound `beta`. At 0 it is [`l1`](Self::l1).
    ///
    /// # Panics
    /// Unless `beta` is finite and at least 0.
    #[doc(alias = "smooth_l1_loss")]
    #[primitive]
    pub fn smooth_l1<T: Shape>(&self, target: &Tensor<T, E>, #[constant] beta: f64) -> Scalar<E>
    where
        S: SameShape<T>,
    {
        rules::smooth_l1(&self.raw, &target.raw, beta, Reduce::Mean)
    }

    /// [`smooth_l1`](Self::smooth_l1) with any [`Reduction`].
    #[primitive]
    pub fn smooth_l1_with<T: Shape, R: Reduction>(
        &self,
        target: &Tensor<T, E>,
        #[constant] beta: f64,
        #[constant] _reduction: R,
    ) -> Tensor<R::Out<S>, E>
    where
        S: SameShape<T>,
    {
        rules::smooth_l1(&self.raw, &target.raw, beta, R::REDUCE)
    }
}
