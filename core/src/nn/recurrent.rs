//! The LSTM and the GRU. Each is one layer in one direction, with the batch first.

use super::{Fill, Init, Module, Param, Setup};
use crate::device::Float;
use crate::graph::trace;
use crate::shape::{Const, Dim, Times};
use crate::{LstmState, Result, Tensor, constant};
use shapegrad_macros::differentiable;

type Gates<const N: usize, H> = Times<Const<N>, H>;
type Sequence<B, T, D, E> = Tensor<(B, T, D), E>;

/// An LSTM from `I` features to a state of `H`, of fixed sizes.
pub type Lstm<const I: usize, const H: usize, E = f32> = LstmOf<Const<I>, Const<H>, E>;

/// A long short-term memory, from `[batch, time, I]` to `[batch, time, H]`.
///
/// The rows of each parameter are the input, forget, cell and output gates. As in PyTorch, all start uniform within
/// `1 / sqrt(H)`.
#[doc(alias = "LSTMCell")]
#[derive(Clone, Debug, Module)]
#[module(custom_init)]
pub struct LstmOf<I: Dim, H: Dim, E: Float = f32> {
    /// The gates' weights on the input.
    pub weight_ih_l0: Param<(Gates<4, H>, I), E>,
    /// The gates' weights on the hidden state.
    pub weight_hh_l0: Param<(Gates<4, H>, H), E>,
    /// The bias that goes with the input.
    pub bias_ih_l0: Param<(Gates<4, H>,), E>,
    /// The bias that goes with the hidden state.
    pub bias_hh_l0: Param<(Gates<4, H>,), E>,
}

impl<I: Dim, H: Dim, E: Float> LstmOf<I, H, E> {
    /// The state before the first step, which is all zeros.
    #[track_caller]
    pub fn zero_state<B: Dim>(&self, batch: B) -> LstmState<B, H, E> {
        let zeros = zeros(batch, &self.weight_hh_l0);
        (zeros.clone(), zeros)
    }
}

#[differentiable]
impl<I: Dim, H: Dim, E: Float> LstmOf<I, H, E> {
    /// Runs a sequence from a state of zeros. It returns the hidden state after each step, and the last state.
    #[track_caller]
    pub fn forward<B: Dim, T: Dim>(&self, x: &Sequence<B, T, I, E>) -> (Sequence<B, T, H, E>, LstmState<B, H, E>) {
        self.forward_from(x, &constant!(self.zero_state(trace::for_ops(|| x.dim::<0>()))))
    }

    /// [`forward`](Self::forward) from a given state.
    #[track_caller]
    pub fn forward_from<B: Dim, T: Dim>(
        &self,
        x: &Sequence<B, T, I, E>,
        state: &LstmState<B, H, E>,
    ) -> (Sequence<B, T, H, E>, LstmState<B, H, E>) {
        x.lstm(state, &self.weight_ih_l0, &self.weight_hh_l0, &self.bias_ih_l0, &self.bias_hh_l0)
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
        Ok(LstmOf { weight_ih_l0, weight_hh_l0, bias_ih_l0: setup.param(fill)?, bias_hh_l0: setup.param(fill)? })
    }
}

/// A GRU from `I` features to a state of `H`, of fixed sizes.
pub type Gru<const I: usize, const H: usize, E = f32> = GruOf<Const<I>, Const<H>, E>;

/// A gated recurrent unit, from `[batch, time, I]` to `[batch, time, H]`.
///
/// The rows of each parameter are the reset, update and new gates. As in PyTorch, all start uniform within
/// `1 / sqrt(H)`.
#[doc(alias = "GRUCell")]
#[derive(Clone, Debug, Module)]
#[module(custom_init)]
pub struct GruOf<I: Dim, H: Dim, E: Float = f32> {
    /// The gates' weights on the input.
    pub weight_ih_l0: Param<(Gates<3, H>, I), E>,
    /// The gates' weights on the hidden state.
    pub weight_hh_l0: Param<(Gates<3, H>, H), E>,
    /// The bias that goes with the input.
    pub bias_ih_l0: Param<(Gates<3, H>,), E>,
    /// The bias that goes with the hidden state.
    pub bias_hh_l0: Param<(Gates<3, H>,), E>,
}

impl<I: Dim, H: Dim, E: Float> GruOf<I, H, E> {
    /// The state before the first step, which is all zeros.
    #[track_caller]
    pub fn zero_state<B: Dim>(&self, batch: B) -> Tensor<(B, H), E> {
        zeros(batch, &self.weight_hh_l0)
    }
}

#[differentiable]
impl<I: Dim, H: Dim, E: Float> GruOf<I, H, E> {
    /// Runs a sequence from a state of zeros. It returns the hidden state after each step, and the last state.
    #[track_caller]
    pub fn forward<B: Dim, T: Dim>(&self, x: &Sequence<B, T, I, E>) -> (Sequence<B, T, H, E>, Tensor<(B, H), E>) {
        self.forward_from(x, &constant!(self.zero_state(trace::for_ops(|| x.dim::<0>()))))
    }

    /// [`forward`](Self::forward) from a given state.
    #[track_caller]
    pub fn forward_from<B: Dim, T: Dim>(
        &self,
        x: &Sequence<B, T, I, E>,
        state: &Tensor<(B, H), E>,
    ) -> (Sequence<B, T, H, E>, Tensor<(B, H), E>) {
        x.gru(state, &self.weight_ih_l0, &self.weight_hh_l0, &self.bias_ih_l0, &self.bias_hh_l0)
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
        Ok(GruOf { weight_ih_l0, weight_hh_l0, bias_ih_l0: setup.param(fill)?, bias_hh_l0: setup.param(fill)? })
    }
}

#[track_caller]
fn zeros<B: Dim, G: Dim, H: Dim, E: Float>(batch: B, weight: &Tensor<(G, H), E>) -> Tensor<(B, H), E> {
    Tensor::<(), E>::from_raw(weight.raw.scalar_like(0.0)).expand_with((batch, weight.dim::<1>()))
}
