//! The LSTM and the GRU. Each is one layer in one direction, with the batch first.

use super::{Fill, Init, Module, Param, Setup};
use crate::device::Float;
use crate::graph::trace;
use crate::shape::{Const, Dim};
use crate::tensor::{GruGates, LstmGates, LstmState};
use crate::{Result, Tensor, constant};
use shapegrad_macros::differentiable;

type Sequence<B, T, D, E> = Tensor<(B, T, D), E>;

/// An LSTM from `[batch, time, I]` to `[batch, time, H]`, of fixed sizes. See [`LstmOf`].
///
/// ```
/// # use shapegrad::prelude::*;
/// let lstm = nn::Lstm::<3, 8>::init(&mut Rng::new(0));
/// let (outputs, (hidden, _cell)) = lstm.forward(&Tensor::<shape![2, 5, 3]>::ones());
/// assert_eq!(outputs.select::<1>(4), hidden);
/// ```
pub type Lstm<const I: usize, const H: usize, E = f32> = LstmOf<Const<I>, Const<H>, E>;

/// A long short-term memory, from `[batch, time, I]` to `[batch, time, H]`.
///
/// The rows of each parameter are the input, forget, cell and output gates. As in PyTorch, all start uniform within
/// `1 / sqrt(H)`.
#[doc(alias = "LSTMCell")]
#[derive(Clone, Debug, Module)]
#[module(custom_init)]
#[non_exhaustive]
pub struct LstmOf<I: Dim, H: Dim, E: Float = f32> {
    /// The gates' weights on the input.
    pub weight_ih_l0: Param<(LstmGates<H>, I), E>,
    /// The gates' weights on the hidden state.
    pub weight_hh_l0: Param<(LstmGates<H>, H), E>,
    /// The bias that goes with the input.
    pub bias_ih_l0: Option<Param<(LstmGates<H>,), E>>,
    /// The bias that goes with the hidden state.
    pub bias_hh_l0: Option<Param<(LstmGates<H>,), E>>,
}

impl<I: Dim, H: Dim, E: Float> LstmOf<I, H, E> {
    /// The same layer with neither bias.
    #[must_use]
    pub fn without_bias(self) -> Self {
        LstmOf { bias_ih_l0: None, bias_hh_l0: None, ..self }
    }
}

#[differentiable]
impl<I: Dim, H: Dim, E: Float> LstmOf<I, H, E> {
    /// The state before the first step, which is all zeros.
    #[track_caller]
    pub fn zero_state<B: Dim>(&self, batch: B) -> LstmState<B, H, E> {
        let zeros = constant!(zeros(batch, &self.weight_hh_l0));
        (zeros.clone(), zeros)
    }

    /// Runs a sequence from a state of zeros. It returns the hidden state after each step, and the last state.
    #[track_caller]
    pub fn forward<B: Dim, T: Dim>(&self, x: &Sequence<B, T, I, E>) -> (Sequence<B, T, H, E>, LstmState<B, H, E>) {
        self.forward_from(x, &self.zero_state(constant!(trace::for_ops(|| x.dim::<0>()))))
    }

    /// [`forward`](Self::forward) from a given state.
    #[track_caller]
    pub fn forward_from<B: Dim, T: Dim>(
        &self,
        x: &Sequence<B, T, I, E>,
        state: &LstmState<B, H, E>,
    ) -> (Sequence<B, T, H, E>, LstmState<B, H, E>) {
        x.lstm(state, &self.weight_ih_l0, &self.weight_hh_l0, self.bias_ih_l0.as_deref(), self.bias_hh_l0.as_deref())
    }

    /// The state after one more step.
    #[track_caller]
    pub fn step<B: Dim>(&self, x: &Tensor<(B, I), E>, state: &LstmState<B, H, E>) -> LstmState<B, H, E> {
        self.forward_from(&x.unsqueeze::<1>(), state).1
    }
}

#[diagnostic::do_not_recommend]
impl<I: Dim, H: Dim, E: Float> Init for LstmOf<I, H, E> {
    fn build(setup: &mut Setup<'_>) -> Result<Self> {
        let fill = Fill::fan_in(setup.axis::<H>()?.size());
        let (weight_ih_l0, weight_hh_l0) = (setup.param(fill)?, setup.param(fill)?);
        Ok(LstmOf {
            weight_ih_l0,
            weight_hh_l0,
            bias_ih_l0: Some(setup.param(fill)?),
            bias_hh_l0: Some(setup.param(fill)?),
        })
    }
}

/// A GRU from `[batch, time, I]` to `[batch, time, H]`, of fixed sizes. See [`GruOf`].
///
/// ```
/// # use shapegrad::prelude::*;
/// let gru = nn::Gru::<3, 8>::init(&mut Rng::new(0));
/// let (outputs, hidden) = gru.forward(&Tensor::<shape![2, 5, 3]>::ones());
/// assert_eq!(outputs.select::<1>(4), hidden);
/// ```
pub type Gru<const I: usize, const H: usize, E = f32> = GruOf<Const<I>, Const<H>, E>;

/// A gated recurrent unit, from `[batch, time, I]` to `[batch, time, H]`.
///
/// The rows of each parameter are the reset, update and new gates. As in PyTorch, all start uniform within
/// `1 / sqrt(H)`.
#[doc(alias = "GRUCell")]
#[derive(Clone, Debug, Module)]
#[module(custom_init)]
#[non_exhaustive]
pub struct GruOf<I: Dim, H: Dim, E: Float = f32> {
    /// The gates' weights on the input.
    pub weight_ih_l0: Param<(GruGates<H>, I), E>,
    /// The gates' weights on the hidden state.
    pub weight_hh_l0: Param<(GruGates<H>, H), E>,
    /// The bias that goes with the input.
    pub bias_ih_l0: Option<Param<(GruGates<H>,), E>>,
    /// The bias that goes with the hidden state.
    pub bias_hh_l0: Option<Param<(GruGates<H>,), E>>,
}

impl<I: Dim, H: Dim, E: Float> GruOf<I, H, E> {
    /// The same layer with neither bias.
    #[must_use]
    pub fn without_bias(self) -> Self {
        GruOf { bias_ih_l0: None, bias_hh_l0: None, ..self }
    }
}

#[differentiable]
impl<I: Dim, H: Dim, E: Float> GruOf<I, H, E> {
    /// The state before the first step, which is all zeros.
    #[track_caller]
    pub fn zero_state<B: Dim>(&self, batch: B) -> Tensor<(B, H), E> {
        constant!(zeros(batch, &self.weight_hh_l0))
    }

    /// Runs a sequence from a state of zeros. It returns the hidden state after each step, and the last state.
    #[track_caller]
    pub fn forward<B: Dim, T: Dim>(&self, x: &Sequence<B, T, I, E>) -> (Sequence<B, T, H, E>, Tensor<(B, H), E>) {
        self.forward_from(x, &self.zero_state(constant!(trace::for_ops(|| x.dim::<0>()))))
    }

    /// [`forward`](Self::forward) from a given state.
    #[track_caller]
    pub fn forward_from<B: Dim, T: Dim>(
        &self,
        x: &Sequence<B, T, I, E>,
        state: &Tensor<(B, H), E>,
    ) -> (Sequence<B, T, H, E>, Tensor<(B, H), E>) {
        x.gru(state, &self.weight_ih_l0, &self.weight_hh_l0, self.bias_ih_l0.as_deref(), self.bias_hh_l0.as_deref())
    }

    /// The state after one more step.
    #[track_caller]
    pub fn step<B: Dim>(&self, x: &Tensor<(B, I), E>, state: &Tensor<(B, H), E>) -> Tensor<(B, H), E> {
        self.forward_from(&x.unsqueeze::<1>(), state).1
    }
}

#[diagnostic::do_not_recommend]
impl<I: Dim, H: Dim, E: Float> Init for GruOf<I, H, E> {
    fn build(setup: &mut Setup<'_>) -> Result<Self> {
        let fill = Fill::fan_in(setup.axis::<H>()?.size());
        let (weight_ih_l0, weight_hh_l0) = (setup.param(fill)?, setup.param(fill)?);
        Ok(GruOf {
            weight_ih_l0,
            weight_hh_l0,
            bias_ih_l0: Some(setup.param(fill)?),
            bias_hh_l0: Some(setup.param(fill)?),
        })
    }
}

#[track_caller]
fn zeros<B: Dim, G: Dim, H: Dim, E: Float>(batch: B, weight: &Tensor<(G, H), E>) -> Tensor<(B, H), E> {
    Tensor::<(), E>::from_raw(weight.raw.scalar_like(0.0)).expand_with((batch, weight.dim::<1>()))
}
