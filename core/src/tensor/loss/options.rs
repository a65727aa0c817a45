//! How a loss treats its terms and its labels.

use crate::rules::{LabelTreatment, Reduce};
use crate::shape::Shape;

/// What becomes of a loss's terms: [`Mean`], [`Sum`] or [`Unreduced`]. It decides the result's shape.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a reduction",
    label = "expected `Mean`, `Sum` or `Unreduced`"
)]
pub trait Reduction: Sealed + Copy {
    /// The shape of the loss, when its terms have shape `S`.
    type Out<S: Shape>: Shape;
}

pub trait Sealed {
    const REDUCE: Reduce;
}

macro_rules! reductions {
    ($($(#[$doc:meta])* $name:ident = $reduce:ident -> $out:ty;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        pub struct $name;

        impl Sealed for $name {
            const REDUCE: Reduce = Reduce::$reduce;
        }

        impl Reduction for $name {
            type Out<S: Shape> = $out;
        }
    )*};
}
reductions! {
    /// The mean of the terms, which is NaN if there are none.
    Mean = Mean -> ();
    /// The sum of the terms.
    Sum = Sum -> ();
    /// The terms themselves: PyTorch's `reduction="none"`.
    Unreduced = Keep -> S;
}

/// The options of a loss on class labels. A [`Reduction`] alone converts to these.
///
/// ```
/// use shapegrad::losses::{LabelOptions, Unreduced};
/// use shapegrad::prelude::*;
///
/// let (logits, labels) = (Tensor::<shape![2, 4]>::zeros(), Tensor::new([3_i64, -100]));
/// let options = LabelOptions::new().ignore_index(-100).reduction(Unreduced);
/// assert_eq!(logits.cross_entropy_with(&labels, options).to_string(), "[1.3862944 0.       ]");
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct LabelOptions<R = Mean> {
    pub(super) treatment: LabelTreatment,
    reduction: R,
}

impl LabelOptions {
    /// The mean, with no label ignored and no smoothing.
    pub fn new() -> Self {
        Mean.into()
    }
}

impl Default for LabelOptions {
    fn default() -> Self {
        Self::new()
    }
}

impl<R: Reduction> From<R> for LabelOptions<R> {
    fn from(reduction: R) -> Self {
        LabelOptions { treatment: LabelTreatment::default(), reduction }
    }
}

impl<R: Reduction> LabelOptions<R> {
    /// Rows with this label have a loss of 0, and the mean does not count them.
    pub fn ignore_index(mut self, label: i64) -> Self {
        self.treatment.ignored = Some(label);
        self
    }

    /// Spreads this share of each label's probability evenly over all the classes.
    ///
    /// # Panics
    /// If the share is not from 0 to 1.
    #[track_caller]
    pub fn label_smoothing(mut self, share: f64) -> Self {
        assert!((0.0..=1.0).contains(&share), "label_smoothing: the share must be from 0 to 1, not {share}");
        self.treatment.smoothing = share;
        self
    }

    /// What becomes of the rows' losses.
    pub fn reduction<T: Reduction>(self, reduction: T) -> LabelOptions<T> {
        LabelOptions { treatment: self.treatment, reduction }
    }
}
