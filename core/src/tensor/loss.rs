//! Losses.

mod options;

pub use options::{LabelOptions, Mean, Reduction, Sum, Unreduced};

use super::{Scalar, Tensor};
use crate::device::{Float, Integer};
use crate::rules::{self, LabelTreatment, Reduce, Scores};
use crate::shape::{Axis, Dim, Ends, Expand, Labels, SameShape, Shape};
use shapegrad_macros::primitive;

/// Each loss as a mean, and with any reduction of its terms. In brackets are their shape and any further bound on `S`.
macro_rules! losses {
    ($(
        $(#[$doc:meta])*
        $name:ident, $with:ident($($option:ident),*) -> [$terms:ty $(, $bound:path)?] $(, $fixed:expr)?;
    )*) => {
        /// Losses against a target of the same shape. One that would only broadcast is refused.
        impl<S: Shape, E: Float> Tensor<S, E> {$(
            $(#[$doc])*
            #[primitive]
            pub fn $name<T: Shape>(&self, target: &Tensor<T, E> $(, #[constant] $option: f64)*) -> Scalar<E>
            where
                S: SameShape<T> $(+ $bound)?,
            {
                rules::$name(&self.raw, &target.raw, $($option,)* $($fixed,)? Reduce::Mean)
            }

            #[doc = concat!("[`", stringify!($name), "`](Self::", stringify!($name), ") with any [`Reduction`].")]
            #[primitive]
            pub fn $with<T: Shape, R: Reduction>(
                &self,
                target: &Tensor<T, E>,
                $(#[constant] $option: f64,)*
                #[constant] _reduction: R,
            ) -> Tensor<R::Out<$terms>, E>
            where
                S: SameShape<T> $(+ $bound)?,
            {
                rules::$name(&self.raw, &target.raw, $($option,)* $($fixed,)? R::REDUCE)
            }
        )*}
    };
}
losses! {
    /// The mean squared difference from the target.
    #[doc(alias = "mse_loss")]
    mse, mse_with() -> [S];

    /// The mean absolute difference from the target.
    #[doc(alias = "l1_loss")]
    l1, l1_with() -> [S];

    /// The mean Huber loss: half the squared difference up to `delta`, and a straight line beyond.
    ///
    /// # Panics
    /// Unless `delta` is finite and above 0.
    #[doc(alias = "huber_loss")]
    huber, huber_with(delta) -> [S];

    /// [`huber`](Self::huber) divided by its bound `beta`. At 0 it is [`l1`](Self::l1).
    ///
    /// # Panics
    /// Unless `beta` is finite and at least 0.
    #[doc(alias = "smooth_l1_loss")]
    smooth_l1, smooth_l1_with(beta) -> [S];

    /// The mean binary cross-entropy of probabilities, with each logarithm held at -100 or above.
    ///
    /// Prefer [`bce_logits`](Self::bce_logits), which keeps its gradient where a sigmoid saturates.
    #[doc(alias = "binary_cross_entropy")]
    bce, bce_with() -> [S];

    /// The mean binary cross-entropy of logits against probabilities.
    #[doc(alias = "binary_cross_entropy_with_logits")]
    bce_logits, bce_logits_with() -> [S], None;

    /// The cross-entropy of logits `[.., classes]` against probabilities, as a mean over `[..]`.
    soft_cross_entropy, soft_cross_entropy_with() -> [<S as Axis<-1>>::Rest, Axis<-1>];

    /// The Kullback-Leibler divergence of log-probabilities `[.., classes]` from the target's probabilities, as a
    /// mean over `[..]`. For a matrix, that is PyTorch's `reduction="batchmean"`.
    kl_div, kl_div_with() -> [<S as Axis<-1>>::Rest, Axis<-1>];

    /// [`kl_div`](Self::kl_div) from a target of log-probabilities.
    kl_div_log, kl_div_log_with() -> [<S as Axis<-1>>::Rest, Axis<-1>];
}

/// Each loss on class labels as a mean, with options, and with class weights.
macro_rules! class_losses {
    ($($(#[$doc:meta])* $name:ident, $with:ident, $weighted:ident = $scores:expr;)*) => {
        /// Losses of scores `[.., classes]` against class labels `[..]`.
        impl<S: Shape, E: Float> Tensor<S, E> {$(
            $(#[$doc])*
            ///
            /// # Panics
            /// If a label is not one of the classes.
            #[primitive]
            pub fn $name<L: Shape, I: Integer>(&self, labels: &Tensor<L, I>) -> Scalar<E>
            where
                S: Labels<L>,
            {
                rules::class_loss($scores, [&self.raw, &labels.raw], None, LabelTreatment::default(), Reduce::Mean)
            }

            #[doc = concat!("[`", stringify!($name), "`](Self::", stringify!($name), ") with a [`Reduction`] or [`LabelOptions`].")]
            #[primitive]
            pub fn $with<L: Shape, I: Integer, R: Reduction>(
                &self,
                labels: &Tensor<L, I>,
                #[constant] options: impl Into<LabelOptions<R>>,
            ) -> Tensor<R::Out<L>, E>
            where
                S: Labels<L>,
            {
                rules::class_loss($scores, [&self.raw, &labels.raw], None, options.into().treatment, R::REDUCE)
            }

            #[doc = concat!("[`", stringify!($with), "`](Self::", stringify!($with), ") with a weight for each class.")]
            /// The mean divides by the sum of the labels' weights.
            #[primitive]
            pub fn $weighted<L: Shape, I: Integer, Classes: Dim, R: Reduction>(
                &self,
                labels: &Tensor<L, I>,
                weights: &Tensor<(Classes,), E>,
                #[constant] options: impl Into<LabelOptions<R>>,
            ) -> Tensor<R::Out<L>, E>
            where
                S: Labels<L> + Ends<Classes>,
            {
                let treatment = options.into().treatment;
                rules::class_loss($scores, [&self.raw, &labels.raw], Some(&weights.raw), treatment, R::REDUCE)
            }
        )*}
    };
}
class_losses! {
    /// The mean cross-entropy of logits `[.., classes]` against class labels `[..]`.
    cross_entropy, cross_entropy_with, weighted_cross_entropy = Scores::Logits;

    /// The mean negative log-likelihood of class labels `[..]` under log-probabilities `[.., classes]`.
    #[doc(alias = "nll_loss")]
    nll, nll_with, weighted_nll = Scores::LogProbabilities;
}

impl<S: Shape, E: Float> Tensor<S, E> {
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
}
