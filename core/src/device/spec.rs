//! What a kernel is asked to do, in terms that every device shares. The GPU kernels know the enums by their order.

use super::Array;

/// Only `Unequal` holds for a NaN.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Comparison {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Logic {
    And,
    Or,
    Xor,
}

/// The pointwise ops that integers have.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Arithmetic {
    Neg,
    Abs,
    Add,
    Sub,
    Mul,
    Maximum,
    Minimum,
    Div,
    Rem,
}

/// How the elements along an axis become one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Reduction {
    Sum,
    Max,
    Min,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Order {
    Ascending,
    Descending,
}

/// Whether numbers are probabilities or their logarithms.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Scale {
    Probability,
    Logarithm,
}

/// A distribution of random numbers.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Noise {
    Uniform,
    Normal,
}

impl Noise {
    /// The random bits in each uniform number: few enough that this type does not round one up to 1.
    pub fn digits(self, dtype: super::DType) -> u32 {
        match (self, dtype) {
            (_, super::DType::F64) => f64::MANTISSA_DIGITS,
            (Noise::Uniform, super::DType::F16) => half::f16::MANTISSA_DIGITS,
            (Noise::Uniform, super::DType::BF16) => half::bf16::MANTISSA_DIGITS,
            _ => f32::MANTISSA_DIGITS,
        }
    }
}

/// An element is kept if the top 53 bits of its random number are at least this.
pub(super) fn dropout_threshold(probability: f64) -> u64 {
    (probability * 2_f64.powi(53)) as u64
}

/// How a row is normalised.
#[derive(Clone, Copy)]
pub(crate) struct RowNorm {
    /// Whether the mean is taken away first. RMS norm leaves it.
    pub centred: bool,
    pub eps: f64,
}

/// One value of each for each channel.
#[derive(Clone)]
pub(crate) struct Statistics {
    pub mean: Array,
    /// What a batch's own mean has beyond `mean`, so that a large offset costs no digits. Given statistics have none.
    pub rest_of_mean: Option<Array>,
    /// The biased variance.
    pub variance: Array,
}

/// A batch norm of `x`, which is `[batch, channels, ..]`.
#[derive(Clone, Copy)]
pub(crate) struct ChannelNorm<'a> {
    pub x: &'a Array,
    pub statistics: &'a Statistics,
    pub weight: Option<&'a Array>,
    pub eps: f64,
}

/// Turns the pairs of features of an array `[.., time, features]`, each by its position times its own frequency.
#[derive(Clone, Copy)]
pub(crate) struct Rotation {
    /// Whether a pair is two neighbours, rather than one feature from each half.
    pub interleaved: bool,
    pub base: f64,
    pub first_position: usize,
    /// 1, or -1 to turn back.
    pub direction: f64,
}

pub(crate) struct SgdStep {
    pub rate: f64,
    pub momentum: f64,
    pub nesterov: bool,
    pub weight_decay: f64,
}

pub(crate) struct AdamStep {
    /// The learning rate over the first moment's bias correction.
    pub step_size: f64,
    /// One over the root of the second moment's bias correction.
    pub spread: f64,
    pub betas: (f64, f64),
    pub eps: f64,
    /// The decay that joins the gradient.
    pub weight_decay: f64,
    /// What the parameter is multiplied by: the decay that does not.
    pub shrink: f64,
}

pub(crate) struct RmsPropStep {
    pub rate: f64,
    pub alpha: f64,
    pub eps: f64,
    pub momentum: f64,
    pub centered: bool,
    pub weight_decay: f64,
}
