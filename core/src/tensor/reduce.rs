//! Reductions, and the normalisations along an axis.

use super::Tensor;
use crate::device::{Element, Float, Numeric, Reduction};
use crate::rules::{self, Over};
use crate::shape::{Axes, Axis, Shape};
use shapegrad_macros::primitive;

/// Each reduction over every element, over one axis and over several, which are dropped or stay with size 1.
macro_rules! reductions {
    ($(
        $(#[$note:meta])* $what:literal: $bound:ident -> $result:ty,
        $all:ident $axis:ident $keepdim:ident $axes:ident $axes_keepdim:ident ($($parameter:ident)?) = $rule:path $(, $option:expr)?;
    )*) => {$(
        impl<S: Shape, E: $bound> Tensor<S, E> {
            #[doc = concat!($what, " over the whole tensor.\n\n")]
            $(#[$note])*
            #[primitive]
            pub fn $all(&self $(, #[constant] $parameter: f64)?) -> Tensor<(), $result> {
                $rule(&self.raw, Over::all(S::RANK) $(, $parameter)? $(, $option)?)
            }

            #[doc = concat!("[`", stringify!($all), "`](Self::", stringify!($all), ") along axis `A`, which the result lacks.")]
            #[primitive]
            pub fn $axis<const A: isize>(&self $(, #[constant] $parameter: f64)?) -> Tensor<S::Rest, $result>
            where
                S: Axis<A>,
            {
                $rule(&self.raw, Over::axis(S::INDEX) $(, $parameter)? $(, $option)?)
            }

            #[doc = concat!($what, " along axis `A`, which stays with size 1 so that it broadcasts.")]
            #[primitive]
            pub fn $keepdim<const A: isize>(&self $(, #[constant] $parameter: f64)?) -> Tensor<S::Kept, $result>
            where
                S: Axis<A>,
            {
                $rule(&self.raw, Over::axis(S::INDEX).keeping() $(, $parameter)? $(, $option)?)
            }

            #[doc = concat!($what, " over a list such as `axes![0, 2]`. The result lacks those axes.")]
            #[primitive]
            pub fn $axes<List>(&self $(, #[constant] $parameter: f64)?) -> Tensor<<S as Axes<List>>::Out, $result>
            where
                S: Axes<List>,
            {
                $rule(&self.raw, Over::bits(S::BITS) $(, $parameter)? $(, $option)?)
            }

            #[doc = concat!($what, " over a list such as `axes![0, 2]`. Those axes stay with size 1.")]
            #[primitive]
            pub fn $axes_keepdim<List>(&self $(, #[constant] $parameter: f64)?) -> Tensor<<S as Axes<List>>::Kept, $result>
            where
                S: Axes<List>,
            {
                $rule(&self.raw, Over::bits(S::BITS).keeping() $(, $parameter)? $(, $option)?)
            }
        }
    )*};
}
reductions! {
    /// Half floats add up in `f32`. Integers add up in `i64`, and it panics if their own type cannot hold the total.
    "The sum": Numeric -> E, sum sum_axis sum_keepdim sum_axes sum_axes_keepdim () = rules::sum;
    /// The mean of no elements is NaN.
    "The mean": Float -> E, mean mean_axis mean_keepdim mean_axes mean_axes_keepdim () = rules::mean;
    /// Ties share the gradient, and a NaN wins. It panics if there are no elements.
    "The maximum": Numeric -> E, max max_axis max_keepdim max_axes max_axes_keepdim () = rules::extreme, Reduction::Max;
    /// Ties share the gradient, and a NaN wins. It panics if there are no elements.
    "The minimum": Numeric -> E, min min_axis min_keepdim min_axes min_axes_keepdim () = rules::extreme, Reduction::Min;
    /// The product of no elements is 1.
    "The product": Float -> E, prod prod_axis prod_keepdim prod_axes prod_axes_keepdim () = rules::prod;
    /// It divides by the number of elements less `correction`: 1.0 is unbiased, as PyTorch's default, and 0.0 is not.
    "The variance": Float -> E, var var_axis var_keepdim var_axes var_axes_keepdim (correction) = rules::var;
    /// It is the square root of [`var`](Self::var). Where it is 0, so is its gradient.
    "The standard deviation": Float -> E,
        std std_axis std_keepdim std_axes std_axes_keepdim (correction) = rules::standard_deviation;
    /// No exponential overflows. With nothing but `-inf`, it is `-inf` and its gradient is 0.
    "The logarithm of the sum of exponentials": Float -> E,
        logsumexp logsumexp_axis logsumexp_keepdim logsumexp_axes logsumexp_axes_keepdim () = rules::logsumexp;
    /// Where it is 0, so is its gradient.
    "The Euclidean norm": Float -> E, norm norm_axis norm_keepdim norm_axes norm_axes_keepdim () = rules::norm;
    "The number of elements that are true or not zero": Element -> i64,
        count_nonzero count_nonzero_axis count_nonzero_keepdim count_nonzero_axes count_nonzero_axes_keepdim ()
        = rules::count_nonzero;
    /// It is false of no elements.
    "Whether any element is true or not zero": Element -> bool, any any_axis any_keepdim any_axes any_axes_keepdim () = rules::any;
    /// It is true of no elements.
    "Whether every element is true or not zero": Element -> bool, all all_axis all_keepdim all_axes all_axes_keepdim () = rules::all;
}

impl<S: Shape, E: Numeric> Tensor<S, E> {
    /// The running sums along axis `A`. The shape stays.
    ///
    /// # Panics
    /// If an integer type narrower than `i64` cannot hold a sum.
    #[primitive]
    pub fn cumsum<const A: isize>(&self) -> Self
    where
        S: Axis<A>,
    {
        rules::cumsum(&self.raw, S::INDEX)
    }
}

impl<S: Shape, E: Float> Tensor<S, E> {
    /// Exponentials that sum to 1 along axis `A`. The shape stays.
    #[primitive]
    pub fn softmax<const A: isize>(&self) -> Self
    where
        S: Axis<A>,
    {
        rules::softmax(&self.raw, S::INDEX)
    }

    /// The logarithm of [`softmax`](Self::softmax), without its underflow.
    #[primitive]
    pub fn log_softmax<const A: isize>(&self) -> Self
    where
        S: Axis<A>,
    {
        rules::log_softmax(&self.raw, S::INDEX)
    }
}
