//! Recurrent networks as functions of their weights.

use super::Tensor;
use crate::constant;
use crate::device::Float;
use crate::graph::trace;
use crate::rules;
use crate::shape::{Const, Dim, Dyn, Times};
use shapegrad_macros::{differentiable, primitive};

/// The rows of `N` gates, each as wide as the hidden state.
type Gates<const N: usize, H> = Times<Const<N>, H>;
type Matrix<Rows, Columns, E> = Tensor<(Rows, Columns), E>;

/// An LSTM's hidden state and cell state, each `[B, H]`.
pub type LstmState<B, H, E = f32> = (Tensor<(B, H), E>, Tensor<(B, H), E>);

#[differentiable]
impl<B: Dim, T: Dim, I: Dim, E: Float> Tensor<(B, T, I), E> {
    /// One LSTM layer over `[batch, time, features]`. It returns the hidden state after each step, and the last state.
    ///
    /// The rows of the weights and biases are the input, forget, cell and output gates, as in PyTorch.
    #[track_caller]
    pub fn lstm<H: Dim>(
        &self,
        state: &LstmState<B, H, E>,
        weight_ih: &Matrix<Gates<4, H>, I, E>,
        weight_hh: &Matrix<Gates<4, H>, H, E>,
        bias_ih: &Tensor<(Gates<4, H>,), E>,
        bias_hh: &Tensor<(Gates<4, H>,), E>,
    ) -> (Tensor<(B, T, H), E>, LstmState<B, H, E>) {
        let all = self.unrolled(&state.0, Some(&state.1), weight_ih, weight_hh, bias_ih, bias_hh);
        let time = constant!(trace::for_ops(|| self.dim::<1>()));
        (all.narrow_with::<1, T>(0, time), (all.select::<1>(time.size()), all.select::<1>(time.size() + 1)))
    }

    /// One GRU layer over `[batch, time, features]`. It returns the hidden state after each step, and the last one.
    ///
    /// The rows of the weights and biases are the reset, update and new gates, as in PyTorch.
    #[track_caller]
    pub fn gru<H: Dim>(
        &self,
        state: &Matrix<B, H, E>,
        weight_ih: &Matrix<Gates<3, H>, I, E>,
        weight_hh: &Matrix<Gates<3, H>, H, E>,
        bias_ih: &Tensor<(Gates<3, H>,), E>,
        bias_hh: &Tensor<(Gates<3, H>,), E>,
    ) -> (Tensor<(B, T, H), E>, Matrix<B, H, E>) {
        let all = self.unrolled(state, None, weight_ih, weight_hh, bias_ih, bias_hh);
        let time = constant!(trace::for_ops(|| self.dim::<1>()));
        (all.narrow_with::<1, T>(0, time), all.select::<1>(time.size()))
    }
}

impl<B: Dim, T: Dim, I: Dim, E: Float> Tensor<(B, T, I), E> {
    /// The outputs, and after them each part of the last state. With a cell state it is an LSTM, and otherwise a GRU.
    #[primitive]
    fn unrolled<G: Dim, H: Dim>(
        &self,
        hidden: &Matrix<B, H, E>,
        cell: Option<&Matrix<B, H, E>>,
        weight_ih: &Matrix<G, I, E>,
        weight_hh: &Matrix<G, H, E>,
        bias_ih: &Tensor<(G,), E>,
        bias_hh: &Tensor<(G,), E>,
    ) -> Tensor<(B, Dyn, H), E> {
        let state: Vec<_> = [hidden].into_iter().chain(cell).map(|part| &part.raw).collect();
        rules::recurrent(&self.raw, &state, [&weight_ih.raw, &weight_hh.raw, &bias_ih.raw, &bias_hh.raw])
    }
}
