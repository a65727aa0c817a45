//! Losses.

use super::{Scalar, Tensor};
use crate::device::{Float, Integer};
use crate::rules;
use crate::shape::{Axis, Labels, SameShape, Shape};
use shapegrad_macros::primitive;

impl<S: Shape, E: Float> Tensor<S, E> {
    /// The mean squared difference from a target of the same shape.
    #[primitive]
    pub fn mse<T: Shape>(&self, target: &Tensor<T, E>) -> Scalar<E>
    where
        S: SameShape<T>,
    {
        rules::mse(&self.raw, &target.raw)
    }

    /// The mean cross-entropy of logits `[.., classes]` against class labels `[..]`.
    ///
    /// # Panics
    /// If a label is not one of the classes.
    #[primitive]
    pub fn cross_entropy<L: Shape, I: Integer>(&self, labels: &Tensor<L, I>) -> Scalar<E>
    where
        S: Labels<L>,
    {
        rules::cross_entropy(&self.raw, &labels.raw)
    }

    /// The mean cross-entropy of logits `[.., classes]` against probabilities of the same shape.
    #[primitive]
    pub fn soft_cross_entropy<T: Shape>(&self, target: &Tensor<T, E>) -> Scalar<E>
    where
        S: SameShape<T> + Axis<-1>,
    {
        rules::soft_cross_entropy(&self.raw, &target.raw)
    }
}
