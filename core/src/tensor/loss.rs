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
    ///
    /// Shape: two of `[..]` give `[]`.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let (x, target) = (Tensor::new([1.0, 5.0]), Tensor::new([0.0, 2.0]));
    /// let loss: Scalar = x.mse(&target);
    /// assert_eq!(loss.item(), 5.0);
    /// ```
    ///
    /// # Panics
    /// If run-time sizes differ.
    #[doc(alias = "mse_loss")]
    #[primitive]
    pub fn mse<T: Shape>(&self, target: &Tensor<T, E>) -> Scalar<E>
    where
        S: SameShape<T>,
    {
        rules::mse(&self.raw, &target.raw, Reduce::Mean)
    }

    /// [`mse`](Self::mse) with any [`Reduction`].
    ///
    /// Shape: two of `[..]` give `[]`, or `[..]` if [`Unreduced`](crate::losses::Unreduced).
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// use shapegrad::losses::Unreduced;
    /// let (x, target) = (Tensor::new([1.0, 5.0]), Tensor::new([0.0, 2.0]));
    /// assert_eq!(x.mse_with(&target, Unreduced).to_array(), [1.0, 9.0]);
    /// ```
    ///
    /// # Panics
    /// If run-time sizes differ.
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
    ///
    /// Shape: two of `[..]` give `[]`.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let (x, target) = (Tensor::new([1.0, 5.0]), Tensor::new([0.0, 2.0]));
    /// let loss: Scalar = x.l1(&target);
    /// assert_eq!(loss.item(), 2.0);
    /// ```
    ///
    /// # Panics
    /// If run-time sizes differ.
    #[doc(alias("l1_loss", "mae"))]
    #[primitive]
    pub fn l1<T: Shape>(&self, target: &Tensor<T, E>) -> Scalar<E>
    where
        S: SameShape<T>,
    {
        rules::l1(&self.raw, &target.raw, Reduce::Mean)
    }

    /// [`l1`](Self::l1) with any [`Reduction`].
    ///
    /// Shape: two of `[..]` give `[]`, or `[..]` if [`Unreduced`](crate::losses::Unreduced).
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// use shapegrad::losses::Sum;
    /// let (x, target) = (Tensor::new([1.0, 5.0]), Tensor::new([0.0, 2.0]));
    /// assert_eq!(x.l1_with(&target, Sum).item(), 4.0);
    /// ```
    ///
    /// # Panics
    /// If run-time sizes differ.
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
    /// Shape: two of `[..]` give `[]`.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let (x, target) = (Tensor::new([1.0, 5.0]), Tensor::new([0.0, 2.0]));
    /// let loss: Scalar = x.huber(&target, 2.0);
    /// assert_eq!(loss.item(), 2.25);
    /// ```
    ///
    /// # Panics
    /// If `delta` is not finite and above 0, or run-time sizes differ.
    #[doc(alias = "huber_loss")]
    #[primitive]
    pub fn huber<T: Shape>(&self, target: &Tensor<T, E>, #[constant] delta: f64) -> Scalar<E>
    where
        S: SameShape<T>,
    {
        rules::huber(&self.raw, &target.raw, delta, Reduce::Mean)
    }

    /// [`huber`](Self::huber) with any [`Reduction`].
    ///
    /// Shape: two of `[..]` give `[]`, or `[..]` if [`Unreduced`](crate::losses::Unreduced).
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// use shapegrad::losses::Unreduced;
    /// let (x, target) = (Tensor::new([1.0, 5.0]), Tensor::new([0.0, 2.0]));
    /// assert_eq!(x.huber_with(&target, 2.0, Unreduced).to_array(), [0.5, 4.0]);
    /// ```
    ///
    /// # Panics
    /// If `delta` is not finite and above 0, or run-time sizes differ.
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

    /// [`huber`](Self::huber) divided by its bound `beta`.
    ///
    /// At 0 it is [`l1`](Self::l1).
    ///
    /// Shape: two of `[..]` give `[]`.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let (x, target) = (Tensor::new([1.0, 5.0]), Tensor::new([0.0, 2.0]));
    /// let loss: Scalar = x.smooth_l1(&target, 2.0);
    /// assert_eq!(loss.item(), 1.125);
    /// ```
    ///
    /// # Panics
    /// If `beta` is not finite and at least 0, or run-time sizes differ.
    #[doc(alias = "smooth_l1_loss")]
    #[primitive]
    pub fn smooth_l1<T: Shape>(&self, target: &Tensor<T, E>, #[constant] beta: f64) -> Scalar<E>
    where
        S: SameShape<T>,
    {
        rules::smooth_l1(&self.raw, &target.raw, beta, Reduce::Mean)
    }

    /// [`smooth_l1`](Self::smooth_l1) with any [`Reduction`].
    ///
    /// Shape: two of `[..]` give `[]`, or `[..]` if [`Unreduced`](crate::losses::Unreduced).
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// use shapegrad::losses::Unreduced;
    /// let (x, target) = (Tensor::new([1.0, 5.0]), Tensor::new([0.0, 2.0]));
    /// assert_eq!(x.smooth_l1_with(&target, 2.0, Unreduced).to_array(), [0.25, 2.0]);
    /// ```
    ///
    /// # Panics
    /// If `beta` is not finite and at least 0, or run-time sizes differ.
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
