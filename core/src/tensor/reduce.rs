//! Reductions, and the normalisations along an axis.

use super::Tensor;
use crate::device::cpu::Reduction;
use crate::device::{Element, Float};
use crate::rules::{self, Over};
use crate::shape::{Axis, Shape};
use shapegrad_macros::primitive;

/// Each reduction over every element, over one axis, and over one axis that stays with size 1.
macro_rules! reductions {
    ($($what:literal: $all:ident, $axis:ident, $keepdim:ident = $rule:path $(, $option:expr)?;)*) => {
        impl<S: Shape, E: Float> Tensor<S, E> {$(
            #[doc = concat!("The ", $what, " of all elements.")]
            #[primitive]
            pub fn $all(&self) -> Tensor<(), E> {
                $rule(&self.raw, Over::all(S::RANK) $(, $option)?)
            }

            #[doc = concat!("The ", $what, " along axis `A`, which the result lacks.")]
            #[primitive]
            pub fn $axis<const A: isize>(&self) -> Tensor<S::Rest, E> where S: Axis<A> {
                $rule(&self.raw, Over::axis(S::INDEX) $(, $option)?)
            }

            #[doc = concat!("The ", $what, " along axis `A`, which stays with size 1 so that it broadcasts.")]
            #[primitive]
            pub fn $keepdim<const A: isize>(&self) -> Tensor<S::Kept, E> where S: Axis<A> {
                $rule(&self.raw, Over::axis(S::INDEX).keeping() $(, $option)?)
            }
        )*}
    };
}
reductions! {
    "sum": sum, sum_axis, sum_keepdim = rules::sum;
    "mean": mean, mean_axis, mean_keepdim = rules::mean;
    "maximum (ties share the gradient)": max, max_axis, max_keepdim = rules::extreme, Reduction::Max;
    "minimum (ties share the gradient)": min, min_axis, min_keepdim = rules::extreme, Reduction::Min;
}

impl<S: Shape, E: Element> Tensor<S, E> {
    /// The position of the first largest element along axis `A`, which the result lacks.
    #[primitive]
    pub fn argmax<const A: isize>(&self) -> Tensor<S::Rest, u32>
    where
        S: Axis<A>,
    {
        rules::position_of(&self.raw, S::INDEX, Reduction::Max)
    }

    /// The position of the first smallest element along axis `A`, which the result lacks.
    #[primitive]
    pub fn argmin<const A: isize>(&self) -> Tensor<S::Rest, u32>
    where
        S: Axis<A>,
    {
        rules::position_of(&self.raw, S::INDEX, Reduction::Min)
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
