//! `transformer`: one pre-norm causal block.

use crate::data;
use crate::setup::{Batch, Setup};
use crate::timing::Workload;
use shapegrad::prelude::*;

type Tokens = Tensor<shape![Batch, 128, 256]>;

#[derive(Module)]
struct Block {
    attention_norm: LayerNorm<256>,
    query: Linear<256, 256>,
    key: Linear<256, 256>,
    value: Linear<256, 256>,
    mix: Linear<256, 256>,
    feed_forward_norm: LayerNorm<256>,
    up: Linear<256, 1024>,
    down: Linear<1024, 256>,
}

#[differentiable]
fn heads(x: &Tokens) -> Tensor<shape![Batch, 4, 128, 64]> {
    x.reshape::<shape![Batch, 128, 4, 64]>().transpose::<1, 2>()
}

#[differentiable]
fn loss(block: &Block, x: &Tokens, y: &Tokens) -> Scalar {
    let h = block.attention_norm.forward(x);
    let (keys, values) = (heads(&block.key.forward(&h)), heads(&block.value.forward(&h)));
    let attended = heads(&block.query.forward(&h)).attention(&keys, &values, Attend::CAUSAL);
    let x = x + block.mix.forward(&attended.transpose::<1, 2>().flatten::<2>());
    let h = block.up.forward(&block.feed_forward_norm.forward(&x)).gelu_tanh();
    (x + block.down.forward(&h)).mse(y)
}

pub fn block(setup: &Setup) -> Workload {
    let batch = setup.batch(8);
    let (x, y) = (data::input(setup, batch), data::target(setup, batch));
    Workload::training(setup, move |block: &Block| loss::value_and_grad(block, &x, &y))
}
