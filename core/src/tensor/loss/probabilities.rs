//! Losses against probabilities.

use super::Reduction;
use crate::device::Float;
use crate::rules::{self, Reduce};
use crate::shape::{Axis, Expand, SameShape, Shape};
use crate::tensor::{Scalar, Tensor};
use shapegrad_macros::primitive;

/// Losses against probabilities of the same shape. A target that would only broadcast is refused.
impl<S: Shape, E: Float> Tensor<S, E> {
    /// The mean binary cross-entropy of probabilities, with each logarithm held at -100 or above.
    ///
    /// Prefer [`bce_logits`](Self::bce_logits), which keeps its gradient where a sigmoid saturates.
    #[doc(alias = "binary_cross_entropy")]
    #[primitive]
    pub fn bce<T: Shape>(&self, target: &Tensor<T, E>) -> Scalar<E>
    where
        S: SameShape<T>,
    {
        rules::bce(&self.raw, &target.raw, Reduce::Mean)
    }

    /// [`bce`](Self::bce) with any [`Reduction`].
    #[primitive]
    pub fn bce_with<T: Shape, R: Reduction>(
        &self,
        target: &Tensor<T, E>,
        #[constant] _reduction: R,
    ) -> Tensor<R::Out<S>, E>
    where
        S: SameShape<T>,
    {
        rules::bce(&self.raw, &target.raw, R::REDUCE)
    }

    /// The mean binary cross-entropy of logits against probabilities.
    #[doc(alias = "binary_cross_entropy_with_logits")]
    #[primitive]
    pub fn bce_logits<T: Shape>(&self, target: &Tensor<T, E>) -> Scalar<E>
    where
        S: SameShape<T>,
    {
        rules::bce_logits(&self.raw, &target.raw, None, Reduce::Mean)
    }

    /// [`bce_logits`](Self::bce_logits) with any [`Reduction`].
    #[primitive]
    pub fn bce_logits_with<T: Shape, R: Reduction>(
        &self,
        target: &Tensor<T, E>,
        #[constant] _reduction: R,
    ) -> Tensor<R::Out<S>, E>
    where
        S: SameShape<T>,
    {
        rules::bce_logits(&self.raw, &target.raw, None, R::REDUCE)
    }

    /// [`bce_logits_with`](Self::bce_logits_with), with the positive part of each term times `pos_weight`, which
    /// broadcasts to the logits' shape.
    #[primitive]
    pub fn weighted_bce_logits<T: Shape, W: Shape + Expand<S>, R: Reduction>(
        &self,
        target: &Tensor<T, E>,
        pos_weight: &Tensor<W, E>,
        #[constant] _reduction: R,
    ) -> Tensor<R::Out<S>, E>
    where
        S: SameShape<T>,
    {
        rules::bce_logits(&self.raw, &target.raw, Some(&pos_weight.raw), R::REDUCE)
    }

    /// The cross-entropy of logits `[.., classes]` against probabilities, as a mean over `[..]`.
    #[primitive]
    pub fn soft_cross_entropy<T: Shape>(&self, target: &Tensor<T, E>) -> Scalar<E>
    where
        S: SameShape<T> + Axis<-1>,
    {
        rules::soft_cross_entropy(&self.raw, &target.raw, Reduce::Mean)
    }

    /// [`soft_cross_entropy`](Self::soft_cross_entropy) with any [`Reduction`] over `[..]`.
    #[primitive]
    pub fn soft_cross_entropy_with<T: Shape, R: Reduction>(
        &self,
        target: &Tensor<T, E>,
        #[constant] _reduction: R,
    ) -> Tensor<R::Out<S::Rest>, E>
    where
        S: SameShape<T> + Axis<-1>,
    {
        rules::soft_cross_entropy(&self.raw, &target.raw, R::REDUCE)
    }

    /// The Kullback-Leibler divergence of log-probabilities `[.., classes]` from the target's probabilities, as a
    /// mean over `[..]`. For a matrix, that is PyTorch's `reduction="batchmean"`.
    #[primitive]
    pub fn kl_div<T: Shape>(&self, target: &Tensor<T, E>) -> Scalar<E>
    where
        S: SameShape<T> + Axis<-1>,
    {
        rules::kl_div(&self.raw, &target.raw, Reduce::Mean)
    }

    /// [`kl_div`](Self::kl_div) with any [`Reduction`] over `[..]`.
    #[primitive]
    pub fn kl_div_with<T: Shape, R: Reduction>(
        &self,
        target: &Tensor<T, E>,
        #[constant] _reduction: R,
    ) -> Tensor<R::Out<S::Rest>, E>
    where
        S: SameShape<T> + Axis<-1>,
    {
        rules::kl_div(&self.raw, &target.raw, R::REDUCE)
    }

    /// [`kl_div`](Self::kl_div) from a target of log-probabilities.
    #[primitive]
    pub fn kl_div_log<T: Shape>(&self, target: &Tensor<T, E>) -> Scalar<E>
    where
        S: SameShape<T> + Axis<-1>,
    {
        rules::kl_div_log(&self.raw, &target.raw, Reduce::Mean)
    }

    /// [`kl_div_log`](Self::kl_div_log) with any [`Reduction`] over `[..]`.
    #[primitive]
    pub fn kl_div_log_with<T: Shape, R: Reduction>(
        &self,
        target: &Tensor<T, E>,
        #[constant] _reduction: R,
    ) -> Tensor<R::Out<S::Rest>, E>
    where
        S: SameShape<T> + Axis<-1>,
    {
        rules::kl_div_log(&self.raw, &target.raw, R::REDUCE)
    }
}
