//! Reductions, and the normalisations along an axis.

use super::Tensor;
use crate::device::{Element, Float, Numeric, Reduction};
use crate::rules::{self, Over};
use crate::shape::{Axes, Axis, Shape};
use shapegrad_macros::primitive;

/// The shape rule, the example and the panics of one form of a reduction.
macro_rules! reduction_docs {
    (
        $shape:literal, $input:tt.$name:ident $generics:literal $arguments:tt => $sizes:tt $element:ty = $expected:tt
        $($panics:literal)?
    ) => {
        concat!(
            shape_and_example!($shape;
                "let x = Tensor::new(", stringify!($input), ");\n",
                "let y: Tensor<shape!", stringify!($sizes), ", ", stringify!($element), "> = ",
                "x.", stringify!($name), $generics, stringify!($arguments), ";\n",
                "assert_eq!(y.to_array(), ", stringify!($expected), ");"
            )
            $(, "\n# Panics\n", $panics)?
        )
    };
}

/// Each reduction over every element, over one axis and over several, which are dropped or stay with size 1.
///
/// An entry ends with its example: a 2 by 2 input and the arguments, then the result for the whole and for each row.
macro_rules! reductions {
    ($(
        $(#[$note:meta])* $what:literal: $bound:ident -> $result:ty,
        $all:ident $axis:ident $keepdim:ident $axes:ident $axes_keepdim:ident ($($parameter:ident)?) = $rule:path $(, $option:expr)?;
        $input:tt $arguments:tt => $element:ty: $whole:literal, [$top:literal, $bottom:literal] $(, panics $panics:literal)?;
    )*) => {$(
        impl<S: Shape, E: $bound> Tensor<S, E> {
            #[doc = concat!($what, " over the whole tensor.\n\n")]
            $(#[$note])*
            #[doc = reduction_docs!(
                "any gives `[]`.",
                $input.$all "" $arguments => [] $element = $whole $($panics)?
            )]
            #[primitive]
            pub fn $all(&self $(, #[constant] $parameter: f64)?) -> Tensor<(), $result> {
                $rule(&self.raw, Over::all(S::RANK) $(, $parameter)? $(, $option)?)
            }

            #[doc = concat!($what, " along axis `A`.\n\n")]
            $(#[$note])*
            #[doc = reduction_docs!(
                "axis `A` is removed.",
                $input.$axis "::<1>" $arguments => [2] $element = [$top, $bottom] $($panics)?
            )]
            #[primitive]
            pub fn $axis<const A: isize>(&self $(, #[constant] $parameter: f64)?) -> Tensor<S::Rest, $result>
            where
                S: Axis<A>,
            {
                $rule(&self.raw, Over::axis(S::INDEX) $(, $parameter)? $(, $option)?)
            }

            #[doc = concat!($what, " along axis `A`, which stays so that the result broadcasts.\n\n")]
            $(#[$note])*
            #[doc = reduction_docs!(
                "axis `A` becomes 1.",
                $input.$keepdim "::<1>" $arguments => [2, 1] $element = [[$top], [$bottom]] $($panics)?
            )]
            #[primitive]
            pub fn $keepdim<const A: isize>(&self $(, #[constant] $parameter: f64)?) -> Tensor<S::Kept, $result>
            where
                S: Axis<A>,
            {
                $rule(&self.raw, Over::axis(S::INDEX).keeping() $(, $parameter)? $(, $option)?)
            }

            #[doc = concat!($what, " over a list of axes.\n\n")]
            $(#[$note])*
            #[doc = reduction_docs!(
                "the listed axes are removed.",
                $input.$axes "::<axes![0, 1]>" $arguments => [] $element = $whole $($panics)?
            )]
            #[primitive]
            pub fn $axes<List>(&self $(, #[constant] $parameter: f64)?) -> Tensor<<S as Axes<List>>::Out, $result>
            where
                S: Axes<List>,
            {
                $rule(&self.raw, Over::bits(S::BITS) $(, $parameter)? $(, $option)?)
            }

            #[doc = concat!($what, " over a list of axes, which stay so that the result broadcasts.\n\n")]
            $(#[$note])*
            #[doc = reduction_docs!(
                "the listed axes become 1.",
                $input.$axes_keepdim "::<axes![0, 1]>" $arguments => [1, 1] $element = [[$whole]] $($panics)?
            )]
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
    /// Half floats add up in `f32`, and integers in `i64`.
    "The sum": Numeric -> E,
        sum sum_axis sum_keepdim sum_axes sum_axes_keepdim () = rules::sum;
        [[1.0, 2.0], [3.0, 4.0]] () => f32: 10.0, [3.0, 7.0],
        panics "If an integer type cannot hold the total.";
    /// The mean of no elements is NaN.
    "The mean": Float -> E,
        mean mean_axis mean_keepdim mean_axes mean_axes_keepdim () = rules::mean;
        [[1.0, 2.0], [3.0, 4.0]] () => f32: 2.5, [1.5, 3.5];
    /// Ties share the gradient, and a NaN wins.
    "The maximum": Numeric -> E,
        max max_axis max_keepdim max_axes max_axes_keepdim () = rules::extreme, Reduction::Max;
        [[1, 2], [4, 3]] () => i32: 4, [2, 4],
        panics "If there are no elements.";
    /// Ties share the gradient, and a NaN wins.
    "The minimum": Numeric -> E,
        min min_axis min_keepdim min_axes min_axes_keepdim () = rules::extreme, Reduction::Min;
        [[1, 2], [4, 3]] () => i32: 1, [1, 3],
        panics "If there are no elements.";
    /// The product of no elements is 1.
    "The product": Float -> E,
        prod prod_axis prod_keepdim prod_axes prod_axes_keepdim () = rules::prod;
        [[1.0, 2.0], [3.0, 4.0]] () => f32: 24.0, [2.0, 12.0];
    /// It divides by the number of elements less `correction`: 1.0 is unbiased, as PyTorch's default, and 0.0 is not.
    "The variance": Float -> E,
        var var_axis var_keepdim var_axes var_axes_keepdim (correction) = rules::var;
        [[-1.0, 1.0], [-7.0, 7.0]] (0.0) => f32: 25.0, [1.0, 49.0];
    /// It is the square root of [`var`](Self::var). Where it is 0, so is its gradient.
    "The standard deviation": Float -> E,
        std std_axis std_keepdim std_axes std_axes_keepdim (correction) = rules::standard_deviation;
        [[-1.0, 1.0], [-7.0, 7.0]] (0.0) => f32: 5.0, [1.0, 7.0];
    /// No exponential overflows. With nothing but `-inf`, it is `-inf` and its gradient is 0.
    "The logarithm of the sum of exponentials": Float -> E,
        logsumexp logsumexp_axis logsumexp_keepdim logsumexp_axes logsumexp_axes_keepdim () = rules::logsumexp;
        [[0.0, 1000.0], [500.0, 0.0]] () => f32: 1000.0, [1000.0, 500.0];
    /// Where it is 0, so is its gradient.
    "The Euclidean norm": Float -> E,
        norm norm_axis norm_keepdim norm_axes norm_axes_keepdim () = rules::norm;
        [[3.0, 4.0], [0.0, -12.0]] () => f32: 13.0, [5.0, 12.0];
    "The number of elements that are true or not zero": Element -> i64,
        count_nonzero count_nonzero_axis count_nonzero_keepdim count_nonzero_axes count_nonzero_axes_keepdim ()
        = rules::count_nonzero;
        [[5, 7], [0, 2]] () => i64: 3, [2, 1];
    /// It is false of no elements.
    "Whether any element is true or not zero": Element -> bool,
        any any_axis any_keepdim any_axes any_axes_keepdim () = rules::any;
        [[true, false], [false, false]] () => bool: true, [true, false];
    /// It is true of no elements.
    "Whether every element is true or not zero": Element -> bool,
        all all_axis all_keepdim all_axes all_axes_keepdim () = rules::all;
        [[true, true], [true, false]] () => bool: false, [true, false];
}

impl<S: Shape, E: Numeric> Tensor<S, E> {
    /// The running sums along axis `A`.
    ///
    /// Shape: unchanged.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// assert_eq!(Tensor::new([[1, 2, 3], [4, 5, 6]]).cumsum::<1>().to_array(), [[1, 3, 6], [4, 9, 15]]);
    /// ```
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
    /// Exponentials that sum to 1 along axis `A`.
    ///
    /// Shape: unchanged.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let y = Tensor::new([[0.0, 3.0_f32.ln()]]).softmax::<-1>();
    /// assert_eq!(format!("{y:.2}"), "[[0.25 0.75]]");
    /// ```
    #[primitive]
    pub fn softmax<const A: isize>(&self) -> Self
    where
        S: Axis<A>,
    {
        rules::softmax(&self.raw, S::INDEX)
    }

    /// The logarithm of [`softmax`](Self::softmax), without its underflow.
    ///
    /// Shape: unchanged.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// assert_eq!(Tensor::new([0.0_f32, 1000.0]).log_softmax::<0>().to_array(), [-1000.0, 0.0]);
    /// ```
    #[primitive]
    pub fn log_softmax<const A: isize>(&self) -> Self
    where
        S: Axis<A>,
    {
        rules::log_softmax(&self.raw, S::INDEX)
    }
}
