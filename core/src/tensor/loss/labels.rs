//! Losses against class labels.

use super::{LabelOptions, Reduction};
use crate::device::{Float, Integer};
use crate::rules::{self, LabelTreatment, Reduce, Scores};
use crate::shape::{Dim, Ends, Labels, Shape};
use crate::tensor::{Scalar, Tensor};
use shapegrad_macros::primitive;

/// Losses of scores `[.., classes]` against class labels `[..]`.
impl<S: Shape, E: Float> Tensor<S, E> {
    /// The mean cross-entropy of logits `[.., classes]` against class labels `[..]`.
    ///
    /// # Panics
    /// If a label is not one of the classes.
    #[primitive]
    pub fn cross_entropy<L: Shape, I: Integer>(&self, labels: &Tensor<L, I>) -> Scalar<E>
    where
        S: Labels<L>,
    {
        rules::class_loss(Scores::Logits, [&self.raw, &labels.raw], None, LabelTreatment::default(), Reduce::Mean)
    }

    /// [`cross_entropy`](Self::cross_entropy) with a [`Reduction`] or [`LabelOptions`].
    #[primitive]
    pub fn cross_entropy_with<L: Shape, I: Integer, R: Reduction>(
        &self,
        labels: &Tensor<L, I>,
        #[constant] options: impl Into<LabelOptions<R>>,
    ) -> Tensor<R::Out<L>, E>
    where
        S: Labels<L>,
    {
        rules::class_loss(Scores::Logits, [&self.raw, &labels.raw], None, options.into().treatment, R::REDUCE)
    }

    /// [`cross_entropy_with`](Self::cross_entropy_with) and a weight for each class.
    ///
    /// The mean divides by the sum of the labels' weights.
    #[primitive]
    pub fn weighted_cross_entropy<L: Shape, I: Integer, Classes: Dim, R: Reduction>(
        &self,
        labels: &Tensor<L, I>,
        weights: &Tensor<(Classes,), E>,
        #[constant] options: impl Into<LabelOptions<R>>,
    ) -> Tensor<R::Out<L>, E>
    where
        S: Labels<L> + Ends<Classes>,
    {
        let treatment = options.into().treatment;
        rules::class_loss(Scores::Logits, [&self.raw, &labels.raw], Some(&weights.raw), treatment, R::REDUCE)
    }

    /// The mean negative log-likelihood of class labels `[..]` under log-probabilities `[.., classes]`.
    ///
    /// # Panics
    /// If a label is not one of the classes.
    #[doc(alias = "nll_loss")]
    #[primitive]
    pub fn nll<L: Shape, I: Integer>(&self, labels: &Tensor<L, I>) -> Scalar<E>
    where
        S: Labels<L>,
    {
        rules::class_loss(
            Scores::LogProbabilities,
            [&self.raw, &labels.raw],
            None,
            LabelTreatment::default(),
            Reduce::Mean,
        )
    }

    /// [`nll`](Self::nll) with a [`Reduction`] or [`LabelOptions`].
    #[primitive]
    pub fn nll_with<L: Shape, I: Integer, R: Reduction>(
        &self,
        labels: &Tensor<L, I>,
        #[constant] options: impl Into<LabelOptions<R>>,
    ) -> Tensor<R::Out<L>, E>
    where
        S: Labels<L>,
    {
        rules::class_loss(Scores::LogProbabilities, [&self.raw, &labels.raw], None, options.into().treatment, R::REDUCE)
    }

    /// [`nll_with`](Self::nll_with) and a weight for each class.
    ///
    /// The mean divides by the sum of the labels' weights.
    #[primitive]
    pub fn weighted_nll<L: Shape, I: Integer, Classes: Dim, R: Reduction>(
        &self,
        labels: &Tensor<L, I>,
        weights: &Tensor<(Classes,), E>,
        #[constant] options: impl Into<LabelOptions<R>>,
    ) -> Tensor<R::Out<L>, E>
    where
        S: Labels<L> + Ends<Classes>,
    {
        let treatment = options.into().treatment;
        rules::class_loss(Scores::LogProbabilities, [&self.raw, &labels.raw], Some(&weights.raw), treatment, R::REDUCE)
    }
}
