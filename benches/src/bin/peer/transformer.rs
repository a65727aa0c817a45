//! `transformer`: one pre-norm causal block, on `T` tokens of width `W`, with `H` heads of `D` and `F` hidden features.

use crate::data;
use crate::setup::{Batch, Setup};
use crate::workload::{Workload, with_adam};
use shapegrad::Attend;
use shapegrad::nn::LayerNorm;
use shapegrad::prelude::*;

type Tokens<const T: usize, const W: usize> = Tensor<shape![Batch, { T }, { W }]>;

#[derive(Module)]
struct Block<const W: usize, const H: usize, const D: usize, const F: usize> {
    attention_norm: LayerNorm<W>,
    query: Linear<W, W>,
    key: Linear<W, W>,
    value: Linear<W, W>,
    mix: Linear<W, W>,
    feed_forward_norm: LayerNorm<W>,
    up: Linear<W, F>,
    down: Linear<F, W>,
}

#[differentiable]
fn heads<const T: usize, const W: usize, const H: usize, const D: usize>(
    x: &Tokens<T, W>,
) -> Tensor<shape![Batch, { H }, { T }, { D }]> {
    x.reshape::<shape![Batch, { T }, { H }, { D }]>().transpose::<1, 2>()
}

#[differentiable]
fn loss<const T: usize, const W: usize, const H: usize, const D: usize, const F: usize>(
    block: &Block<W, H, D, F>,
    x: &Tokens<T, W>,
    y: &Tokens<T, W>,
) -> Scalar {
    let h = block.attention_norm.forward(x);
    let keys = heads::<T, W, H, D>(&block.key.forward(&h));
    let values = heads::<T, W, H, D>(&block.value.forward(&h));
    let attended = heads::<T, W, H, D>(&block.query.forward(&h)).attention(&keys, &values, Attend::CAUSAL);
    let x = x + block.mix.forward(&attended.transpose::<1, 2>().reshape::<shape![Batch, { T }, { W }]>());
    let h = block.up.forward(&block.feed_forward_norm.forward(&x)).gelu_tanh();
    (x + block.down.forward(&h)).mse(y)
}

pub fn block<const T: usize, const W: usize, const H: usize, const D: usize, const F: usize>(
    setup: &Setup,
) -> Workload {
    let batch = setup.batch(8);
    let examples: (Tokens<T, W>, _) = (data::input(setup, batch), data::target(setup, batch));
    Workload::training(setup, with_adam::<Block<W, H, D, F>>(setup), examples, loss, loss::value_and_grad)
}
