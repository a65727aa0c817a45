//! The dropout layer.

use super::init::Start;
use super::{Init, Layer, Mode, Module, RandomStream, Setup};
use crate::device::Float;
use crate::error::ensure;
use crate::shape::Shape;
use crate::{Result, Rng, Tensor, constant, rules};
use shapegrad_macros::{differentiable, primitive};

/// In training mode, zeroes each element with some probability and scales up the rest. In evaluation mode it does
/// nothing.
///
/// In a derived model, mark the field with its probability: `#[module(init = 0.1)]`.
///
/// ```
/// # use shapegrad::prelude::*;
/// #[derive(Module)]
/// struct Net {
///     #[module(init = 0.75)]
///     dropout: nn::Dropout,
/// }
///
/// let (mut net, x) = (Net::init(&mut Rng::new(0)), Tensor::<shape![100]>::ones());
/// assert_eq!(net.dropout.forward(&x).max().item(), 4.0);
/// net.eval();
/// assert_eq!(net.dropout.forward(&x), x);
/// ```
#[derive(Clone, Debug, Module)]
#[non_exhaustive]
pub struct Dropout {
    /// The chance that an element is zeroed. It starts at 0.5.
    #[module(init = 0.5)]
    pub probability: f64,
    /// Whether it is training.
    pub mode: Mode,
    stream: RandomStream,
}

impl Dropout {
    /// A layer whose masks all follow from what it takes from `rng` now.
    ///
    /// # Panics
    /// If the probability is not from 0 to 1.
    #[track_caller]
    pub fn new(probability: f64, rng: &mut Rng) -> Dropout {
        Dropout::init(rng).probability(probability)
    }

    /// The same layer with another probability.
    ///
    /// # Panics
    /// If it is not from 0 to 1.
    #[must_use]
    #[track_caller]
    pub fn probability(self, probability: f64) -> Dropout {
        rules::check_probability(probability);
        Dropout { probability, ..self }
    }
}

#[diagnostic::do_not_recommend]
impl Start<Dropout> for f64 {
    fn start(self, setup: &mut Setup<'_>) -> Result<Dropout> {
        ensure!((0.0..=1.0).contains(&self), "a dropout's probability must be from 0 to 1, not {self}");
        Ok(Dropout { probability: self, ..Dropout::build(setup)? })
    }
}

#[differentiable]
impl Dropout {
    /// Applies a new mask. The shape stays.
    #[track_caller]
    pub fn forward<S: Shape, E: Float>(&self, x: &Tensor<S, E>) -> Tensor<S, E> {
        x.dropped_by(constant!(self))
    }
}

#[differentiable]
impl<S: Shape, E: Float> Layer<Tensor<S, E>> for Dropout {
    type Output = Tensor<S, E>;

    #[track_caller]
    fn forward(&self, x: &Tensor<S, E>) -> Self::Output {
        Dropout::forward(self, x)
    }
}

impl<S: Shape, E: Float> Tensor<S, E> {
    #[primitive]
    fn dropped_by(&self, #[constant] layer: &Dropout) -> Self {
        match layer.mode {
            Mode::Train => rules::dropout(&self.raw, layer.probability, layer.stream.next_seed()),
            Mode::Eval => rules::reshape(&self.raw, *self.raw.dims()).named("dropout"),
        }
    }
}
