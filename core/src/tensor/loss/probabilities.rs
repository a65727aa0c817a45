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
    ///
    /// Shape: two of `[..]` give `[]`.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let loss: Scalar = Tensor::new([0.5, 0.5]).bce(&Tensor::new([1.0, 0.0]));
    /// assert_eq!(format!("{loss:.4}"), "0.6931"); // ln(2)
    /// ```
    ///
    /// # Panics
    /// If run-time sizes differ.
    #[doc(alias = "binary_cross_entropy")]
    #[primitive]
    pub fn bce<T: Shape>(&self, target: &Tensor<T, E>) -> Scalar<E>
    where
        S: SameShape<T>,
    {
        rules::bce(&self.raw, &target.raw, Reduce::Mean)
    }

    /// [`bce`](Self::bce) with any [`Reduction`].
    ///
    /// Shape: two of `[..]` give `[]`, or `[..]` if [`Unreduced`](crate::losses::Unreduced).
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// use shapegrad::losses::Unreduced;
    /// let loss: Tensor<shape![2]> = Tensor::new([1.0, 0.0]).bce_with(&Tensor::new([1.0, 1.0]), Unreduced);
    /// assert_eq!(loss.to_array(), [0.0, 100.0]);
    /// ```
    ///
    /// # Panics
    /// If run-time sizes differ.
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
    ///
    /// Shape: two of `[..]` give `[]`.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let loss: Scalar = Tensor::new([0.0, 0.0]).bce_logits(&Tensor::new([1.0, 0.0]));
    /// assert_eq!(format!("{loss:.4}"), "0.6931"); // ln(2)
    /// ```
    ///
    /// # Panics
    /// If run-time sizes differ.
    #[doc(alias("binary_cross_entropy_with_logits", "BCEWithLogitsLoss"))]
    #[primitive]
    pub fn bce_logits<T: Shape>(&self, target: &Tensor<T, E>) -> Scalar<E>
    where
        S: SameShape<T>,
    {
        rules::bce_logits(&self.raw, &target.raw, None, Reduce::Mean)
    }

    /// [`bce_logits`](Self::bce_logits) with any [`Reduction`].
    ///
    /// Shape: two of `[..]` give `[]`, or `[..]` if [`Unreduced`](crate::losses::Unreduced).
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// use shapegrad::losses::Unreduced;
    /// let loss: Tensor<shape![2]> = Tensor::new([500.0, -500.0]).bce_logits_with(&Tensor::new([1.0, 1.0]), Unreduced);
    /// assert_eq!(loss.to_array(), [0.0, 500.0]);
    /// ```
    ///
    /// # Panics
    /// If run-time sizes differ.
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

    /// [`bce_logits_with`](Self::bce_logits_with), with the positive part of each term times `pos_weight`.
    ///
    /// Shape: two of `[..]` give `[]`, or `[..]` if [`Unreduced`](crate::losses::Unreduced). The weight broadcasts to
    /// `[..]`.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// use shapegrad::losses::Sum;
    /// let (logits, target) = (Tensor::new([0.0, 0.0]), Tensor::new([1.0, 0.0]));
    /// let loss: Scalar = logits.weighted_bce_logits(&target, &Tensor::new(9.0), Sum);
    /// assert_eq!(format!("{loss:.4}"), "6.9315"); // 10 ln(2)
    /// ```
    ///
    /// # Panics
    /// If run-time sizes differ.
    #[doc(alias = "pos_weight")]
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

    /// The cross-entropy of logits against probabilities, as a mean over the rows.
    ///
    /// Shape: two of `[.., Classes]` give `[]`.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let loss: Scalar = Tensor::new([[0.0, 0.0]]).soft_cross_entropy(&Tensor::new([[0.25, 0.75]]));
    /// assert_eq!(format!("{loss:.4}"), "0.6931"); // ln(2)
    /// ```
    ///
    /// # Panics
    /// If run-time sizes differ.
    #[primitive]
    pub fn soft_cross_entropy<T: Shape>(&self, target: &Tensor<T, E>) -> Scalar<E>
    where
        S: SameShape<T> + Axis<-1>,
    {
        rules::soft_cross_entropy(&self.raw, &target.raw, Reduce::Mean)
    }

    /// [`soft_cross_entropy`](Self::soft_cross_entropy) with any [`Reduction`] over the rows.
    ///
    /// Shape: two of `[.., Classes]` give `[]`, or `[..]` if [`Unreduced`](crate::losses::Unreduced).
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// use shapegrad::losses::Unreduced;
    /// let (logits, target) = (Tensor::new([[0.0, 1000.0]]), Tensor::new([[0.25, 0.75]]));
    /// let loss: Tensor<shape![1]> = logits.soft_cross_entropy_with(&target, Unreduced);
    /// assert_eq!(loss.to_array(), [250.0]);
    /// ```
    ///
    /// # Panics
    /// If run-time sizes differ.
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

    /// The Kullback-Leibler divergence of log-probabilities from the target's probabilities, as a mean over the rows.
    ///
    /// For a matrix, that is PyTorch's `reduction="batchmean"`.
    ///
    /// Shape: two of `[.., Classes]` give `[]`.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let loss: Scalar = Tensor::new([[0.5, 0.5]]).log().kl_div(&Tensor::new([[1.0, 0.0]]));
    /// assert_eq!(format!("{loss:.4}"), "0.6931"); // ln(2)
    /// ```
    ///
    /// # Panics
    /// If run-time sizes differ.
    #[doc(alias = "KLDivLoss")]
    #[primitive]
    pub fn kl_div<T: Shape>(&self, target: &Tensor<T, E>) -> Scalar<E>
    where
        S: SameShape<T> + Axis<-1>,
    {
        rules::kl_div(&self.raw, &target.raw, Reduce::Mean)
    }

    /// [`kl_div`](Self::kl_div) with any [`Reduction`] over the rows.
    ///
    /// Shape: two of `[.., Classes]` give `[]`, or `[..]` if [`Unreduced`](crate::losses::Unreduced).
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// use shapegrad::losses::Unreduced;
    /// let target = Tensor::new([[0.0, 1.0], [1.0, 0.0]]);
    /// let loss: Tensor<shape![2]> = Tensor::new([[-1.0, -2.0], [-3.0, -4.0]]).kl_div_with(&target, Unreduced);
    /// assert_eq!(loss.to_array(), [2.0, 3.0]);
    /// ```
    ///
    /// # Panics
    /// If run-time sizes differ.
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
    ///
    /// Shape: two of `[.., Classes]` give `[]`.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let loss: Scalar = Tensor::new([[0.25, 0.75]]).log().kl_div_log(&Tensor::new([[0.5, 0.5]]).log());
    /// assert_eq!(format!("{loss:.4}"), "0.1438"); // ln(4 / 3) / 2
    /// ```
    ///
    /// # Panics
    /// If run-time sizes differ.
    #[doc(alias = "log_target")]
    #[primitive]
    pub fn kl_div_log<T: Shape>(&self, target: &Tensor<T, E>) -> Scalar<E>
    where
        S: SameShape<T> + Axis<-1>,
    {
        rules::kl_div_log(&self.raw, &target.raw, Reduce::Mean)
    }

    /// [`kl_div_log`](Self::kl_div_log) with any [`Reduction`] over the rows.
    ///
    /// Shape: two of `[.., Classes]` give `[]`, or `[..]` if [`Unreduced`](crate::losses::Unreduced).
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// use shapegrad::losses::Sum;
    /// let (x, target) = (Tensor::new([[0.25, 0.75]; 2]).log(), Tensor::new([[0.5, 0.5]; 2]).log());
    /// let loss: Scalar = x.kl_div_log_with(&target, Sum);
    /// assert_eq!(format!("{loss:.4}"), "0.2877"); // ln(4 / 3)
    /// ```
    ///
    /// # Panics
    /// If run-time sizes differ.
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
