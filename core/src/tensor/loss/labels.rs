//! Losses against class labels.

use super::{LabelOptions, Reduction};
use crate::device::{Float, Integer};
use crate::rules::{self, LabelTreatment, Reduce, Scores};
use crate::shape::{Dim, Ends, Labels, Shape};
use crate::tensor::{Scalar, Tensor};
use shapegrad_macros::primitive;

/// Losses of scores `[.., classes]` against class labels `[..]`.
impl<S: Shape, E: Float> Tensor<S, E> {
    /// The mean cross-entropy of logits against class labels.
    ///
    /// Shape: `[.., Classes]` and labels `[..]` give `[]`.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let loss: Scalar = Tensor::<shape![2, 4]>::zeros().cross_entropy(&Tensor::new([3, 0]));
    /// assert_eq!(format!("{loss:.4}"), "1.3863"); // ln(4)
    /// ```
    ///
    /// # Panics
    /// If a label is not one of the classes, or run-time sizes differ.
    #[doc(alias = "CrossEntropyLoss")]
    #[primitive]
    pub fn cross_entropy<L: Shape, I: Integer>(&self, labels: &Tensor<L, I>) -> Scalar<E>
    where
        S: Labels<L>,
    {
        rules::class_loss(Scores::Logits, [&self.raw, &labels.raw], None, LabelTreatment::default(), Reduce::Mean)
    }

    /// [`cross_entropy`](Self::cross_entropy) with a [`Reduction`] or [`LabelOptions`].
    ///
    /// Shape: `[.., Classes]` and labels `[..]` give `[]`, or `[..]` if [`Unreduced`](crate::losses::Unreduced).
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// use shapegrad::losses::Sum;
    /// let loss: Scalar = Tensor::<shape![2, 4]>::zeros().cross_entropy_with(&Tensor::new([3, 0]), Sum);
    /// assert_eq!(format!("{loss:.4}"), "2.7726"); // 2 ln(4)
    /// ```
    ///
    /// # Panics
    /// If a label that is not ignored is not one of the classes, or run-time sizes differ.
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
    ///
    /// Shape: `[.., Classes]` and labels `[..]` give `[]`, or `[..]` if [`Unreduced`](crate::losses::Unreduced). The
    /// weights are `[Classes]`.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// use shapegrad::losses::Sum;
    /// let (labels, weights) = (Tensor::new([1, 0]), Tensor::new([1.0, 9.0]));
    /// let loss: Scalar = Tensor::<shape![2, 2]>::zeros().weighted_cross_entropy(&labels, &weights, Sum);
    /// assert_eq!(format!("{loss:.4}"), "6.9315"); // 10 ln(2)
    /// ```
    ///
    /// # Panics
    /// If a label that is not ignored is not one of the classes, or run-time sizes differ.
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

    /// The mean negative log-likelihood of class labels under log-probabilities.
    ///
    /// Shape: `[.., Classes]` and labels `[..]` give `[]`.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let loss: Scalar = Tensor::new([[-1.0, -2.0], [-3.0, -4.0]]).nll(&Tensor::new([1, 0]));
    /// assert_eq!(loss.item(), 2.5);
    /// ```
    ///
    /// # Panics
    /// If a label is not one of the classes, or run-time sizes differ.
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
    ///
    /// Shape: `[.., Classes]` and labels `[..]` give `[]`, or `[..]` if [`Unreduced`](crate::losses::Unreduced).
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// use shapegrad::losses::Unreduced;
    /// let x = Tensor::new([[-1.0, -2.0], [-3.0, -4.0]]);
    /// let loss: Tensor<shape![2]> = x.nll_with(&Tensor::new([1, 0]), Unreduced);
    /// assert_eq!(loss.to_array(), [2.0, 3.0]);
    /// ```
    ///
    /// # Panics
    /// If a label that is not ignored is not one of the classes, or run-time sizes differ.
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
    ///
    /// Shape: `[.., Classes]` and labels `[..]` give `[]`, or `[..]` if [`Unreduced`](crate::losses::Unreduced). The
    /// weights are `[Classes]`.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// use shapegrad::losses::Mean;
    /// let (labels, weights) = (Tensor::new([1, 0]), Tensor::new([1.0, 3.0]));
    /// let loss: Scalar = Tensor::new([[-1.0, -2.0], [-3.0, -4.0]]).weighted_nll(&labels, &weights, Mean);
    /// assert_eq!(loss.item(), 2.25); // (3 * 2 + 1 * 3) / (3 + 1)
    /// ```
    ///
    /// # Panics
    /// If a label that is not ignored is not one of the classes, or run-time sizes differ.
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
