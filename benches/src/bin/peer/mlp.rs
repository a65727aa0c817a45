//! `tiny_mlp`, where overhead is all, and `mlp`, where matrix products are.

use crate::data;
use crate::setup::{Batch, Setup};
use crate::workload::{Workload, with_adam};
use shapegrad::prelude::*;

#[derive(Module)]
struct Mlp<const I: usize, const J: usize, const K: usize, const O: usize> {
    first: Linear<I, J>,
    second: Linear<J, K>,
    output: Linear<K, O>,
}

#[differentiable]
fn tiny_loss<const I: usize, const J: usize, const K: usize>(
    model: &Mlp<I, J, K, 1>,
    x: &Tensor<shape![Batch, { I }]>,
    y: &Tensor<shape![Batch, 1]>,
) -> Scalar {
    let h = model.first.forward(x).tanh();
    let h = model.second.forward(&h).tanh();
    model.output.forward(&h).mse(y)
}

pub fn tiny<const I: usize, const J: usize, const K: usize>(setup: &Setup) -> Workload {
    let batch = setup.batch(16);
    let examples = (data::input(setup, batch), data::target(setup, batch));
    Workload::training(setup, with_adam::<Mlp<I, J, K, 1>>(setup), examples, tiny_loss, tiny_loss::value_and_grad)
}

#[differentiable]
fn large_loss<const I: usize, const J: usize, const K: usize, const O: usize>(
    model: &Mlp<I, J, K, O>,
    x: &Tensor<shape![Batch, { I }]>,
    y: &Tensor<shape![Batch], u32>,
) -> Scalar {
    let h = model.first.forward(x).relu();
    let h = model.second.forward(&h).relu();
    model.output.forward(&h).cross_entropy(y)
}

pub fn large<const I: usize, const J: usize, const K: usize, const O: usize>(setup: &Setup) -> Workload {
    let batch = setup.batch(128);
    let examples = (data::input(setup, batch), data::labels(setup, batch));
    Workload::training(setup, with_adam::<Mlp<I, J, K, O>>(setup), examples, large_loss, large_loss::value_and_grad)
}
