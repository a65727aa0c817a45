//! What an op computes, as data that knows no device and no file format.
//!
//! A form leaves out whatever the sizes and element types of the op's inputs and output already say.

use crate::device::{Comparison, Dims, Logic};
use crate::shape::WindowSpec;
use std::any::Any;

#[derive(Clone, PartialEq)]
#[rustfmt::skip]
pub(crate) enum Form {
    /// The op does not say what it computes.
    Opaque,
    Identity,
    Cast,
    Pointwise(FormulaRef),
    /// The sum of two tensors of equal sizes.
    Accumulate,
    Compare(Comparison),
    Logic(Logic),
    /// The inputs are a tensor, a mask and another tensor. The first is taken where the mask is `keeps_set`.
    Choose { keeps_set: bool },
    /// Zeroes what lies on one side of a diagonal.
    Band { upper: bool, diagonal: isize },

    Reshape,
    Expand,
    Permute(Dims),
    Slice { axis: usize, start: isize, step: usize },
    /// Zeros around the input, which lies where that slice of the output would.
    Unslice { axis: usize, start: isize, step: usize },
    Join { axis: usize, adds_axis: bool },
    Flip { axis: usize },
    Roll { axis: usize, shift: isize },
    Border { axis: usize, before: isize, border: Border },
    IndexSelect { axis: usize },
    Gather { axis: usize },
    /// Zeros, with each element of the first input added at its index.
    Scatter { axis: usize },
    OneHot,

    /// If the output has fewer axes than `keepdim` says, it has lost leading ones.
    Reduce { total: Total, axes: Dims, keepdim: bool },
    Cumsum { axis: usize, reverse: bool },
    Position { axis: usize, largest: bool },
    Ranking { axis: usize, descending: bool },
    Softmax { axis: usize, logarithm: bool },

    /// A matrix product, plus a bias if there is a third input.
    Product { transposed: [bool; 2] },
    #[cfg(feature = "linalg")]
    Determinant,
    /// The inputs are the images, the weight and perhaps a bias.
    Conv { transposed: bool, groups: usize, windows: Vec<WindowSpec> },
    MaxPool(Vec<WindowSpec>),
    AveragePool { windows: Vec<WindowSpec>, count_padding: bool },
    AdaptivePool { largest: bool },
    Interpolate { linear: bool, align_corners: bool },
    /// Over the last `axes` axes. `affine` says whether a weight and a bias end the inputs.
    RowNorm { axes: usize, centred: bool, eps: f64, affine: [bool; 2] },
    /// By the mean and the variance that are the second and third inputs.
    BatchNorm { eps: f64, affine: [bool; 2] },
    Attention { causal: Option<Causal>, scale: f64 },
    Rotary { interleaved: bool, base: f64, first_position: isize, direction: f64 },
    /// An LSTM if it has a cell state, and otherwise a GRU.
    Recurrent { has_cell: bool },
}

/// A `Pointwise`, which is a type of a later module. Two are equal if they are the same one.
#[derive(Clone, Copy)]
pub(crate) struct FormulaRef(pub &'static (dyn Any + Send + Sync));

impl PartialEq for FormulaRef {
    fn eq(&self, other: &FormulaRef) -> bool {
        std::ptr::addr_eq(self.0, other.0)
    }
}

/// What a reduction makes of its elements.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Total {
    Sum,
    Mean,
    Product,
    Max,
    Min,
}

/// Where the entries of a margin come from.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Border {
    Reflect,
    Replicate,
    Circular,
}

/// Which corner of the scores the causal triangle's diagonal runs through.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Causal {
    UpperLeft,
    LowerRight,
}
