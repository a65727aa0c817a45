//! Recurrent networks as functions of their weights.

use super::Tensor;
use crate::constant;
use crate::device::Float;
use crate::graph::trace;
use crate::rules;
use crate::shape::{Const, Dim, Dyn, Times};
use shapegrad_macros::{differentiable, primitive};

/// The rows of the gates, each as wide as the hidden state.
pub(crate) type LstmGates<H> = Times<Const<4>, H>;
pub(crate) type GruGates<H> = Times<Const<3>, H>;
type Matrix<Rows, Columns, E> = Tensor<(Rows, Columns), E>;

/// An LSTM's hidden state and cell state, each `[B, H]`. Both are axes, as in `LstmState<Batch, Const<64>>`.
pub type LstmState<B, H, E = f32> = (Tensor<(B, H), E>, Tensor<(B, H), E>);

#[differentiable]
impl<B: Dim, T: Dim, I: Dim, E: Float> Tensor<(B, T, I), E> {
    /// One LSTM layer over `[batch, time, features]`.
    ///
    /// It returns the hidden state after each step, and the last state. The rows of the weights and biases are the
    /// input, forget, cell and output gates, as in PyTorch.
    ///
    /// Shape: `[B, T, I]` and a state of two `[B, H]` give `[B, T, H]` and such a state. The weights are `[4 * H, I]`
    /// and `[4 * H, H]`, and each bias is `[4 * H]`.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// const H: usize = 1;
    /// let weight = Tensor::<shape![4 * {H}, 1]>::zeros();
    /// let (x, state) = (Tensor::<shape![1, 2, 1]>::ones(), (Tensor::new([[0.0]]), Tensor::new([[8.0]])));
    /// let (_, (_, cell)): (Tensor<shape![1, 2, 1]>, _) = x.lstm(&state, &weight, &weight, None, None);
    /// assert_eq!(cell.to_array(), [[2.0]]); // At each of the two steps, the forget gate is 1/2.
    /// ```
    ///
    /// # Panics
    /// If run-time sizes differ.
    #[track_caller]
    pub fn lstm<H: Dim>(
        &self,
        state: &LstmState<B, H, E>,
        weight_ih: &Matrix<LstmGates<H>, I, E>,
        weight_hh: &Matrix<LstmGates<H>, H, E>,
        bias_ih: Option<&Tensor<(LstmGates<H>,), E>>,
        bias_hh: Option<&Tensor<(LstmGates<H>,), E>>,
    ) -> (Tensor<(B, T, H), E>, LstmState<B, H, E>) {
        let (bias_ih, bias_hh) = (or_zeros(bias_ih, weight_hh), or_zeros(bias_hh, weight_hh));
        let all = self.unrolled(&state.0, Some(&state.1), weight_ih, weight_hh, &bias_ih, &bias_hh);
        let time = constant!(trace::for_ops(|| self.dim::<1>()));
        (all.narrow_with::<1, T>(0, time), (all.select::<1>(time.size()), all.select::<1>(time.size() + 1)))
    }

    /// One GRU layer over `[batch, time, features]`.
    ///
    /// It returns the hidden state after each step, and the last one. The rows of the weights and biases are the reset,
    /// update and new gates, as in PyTorch.
    ///
    /// Shape: `[B, T, I]` and a state `[B, H]` give `[B, T, H]` and such a state. The weights are `[3 * H, I]` and
    /// `[3 * H, H]`, and each bias is `[3 * H]`.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// const H: usize = 1;
    /// let weight = Tensor::<shape![3 * {H}, 1]>::zeros();
    /// let (x, state) = (Tensor::<shape![1, 2, 1]>::ones(), Tensor::new([[8.0]]));
    /// let (steps, _): (Tensor<shape![1, 2, 1]>, _) = x.gru(&state, &weight, &weight, None, None);
    /// assert_eq!(steps.to_array(), [[[4.0], [2.0]]]); // At each step, the update gate is 1/2.
    /// ```
    ///
    /// # Panics
    /// If run-time sizes differ.
    #[track_caller]
    pub fn gru<H: Dim>(
        &self,
        state: &Matrix<B, H, E>,
        weight_ih: &Matrix<GruGates<H>, I, E>,
        weight_hh: &Matrix<GruGates<H>, H, E>,
        bias_ih: Option<&Tensor<(GruGates<H>,), E>>,
        bias_hh: Option<&Tensor<(GruGates<H>,), E>>,
    ) -> (Tensor<(B, T, H), E>, Matrix<B, H, E>) {
        let (bias_ih, bias_hh) = (or_zeros(bias_ih, weight_hh), or_zeros(bias_hh, weight_hh));
        let all = self.unrolled(state, None, weight_ih, weight_hh, &bias_ih, &bias_hh);
        let time = constant!(trace::for_ops(|| self.dim::<1>()));
        (all.narrow_with::<1, T>(0, time), all.select::<1>(time.size()))
    }
}

#[differentiable]
fn or_zeros<G: Dim, H: Dim, E: Float>(bias: Option<&Tensor<(G,), E>>, weight: &Matrix<G, H, E>) -> Tensor<(G,), E> {
    match bias {
        Some(bias) => bias.clone(),
        None => constant!(Tensor::<(), E>::from_raw(weight.raw.scalar_like(0.0)).expand_with(weight.dim::<0>())),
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
