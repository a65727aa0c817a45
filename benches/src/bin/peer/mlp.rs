//! `tiny_mlp`, where overhead is all, and `mlp`, where matrix products are.

use crate::data;
use crate::setup::{Batch, Setup};
use crate::timing::Workload;
use shapegrad::prelude::*;

#[derive(Module)]
struct Tiny {
    first: Linear<8, 32>,
    second: Linear<32, 32>,
    output: Linear<32, 1>,
}

#[differentiable]
fn tiny_loss(model: &Tiny, x: &Tensor<shape![Batch, 8]>, y: &Tensor<shape![Batch, 1]>) -> Scalar {
    let h = model.first.forward(x).tanh();
    let h = model.second.forward(&h).tanh();
    model.output.forward(&h).mse(y)
}

pub fn tiny(setup: &Setup) -> Workload {
    let batch = setup.batch(16);
    let (x, y) = (data::input(setup, batch), data::target(setup, batch));
    Workload::training(setup, move |model: &Tiny| tiny_loss::value_and_grad(model, &x, &y))
}

#[derive(Module)]
struct Large {
    first: Linear<784, 512>,
    second: Linear<512, 256>,
    output: Linear<256, 10>,
}

#[differentiable]
fn large_loss(model: &Large, x: &Tensor<shape![Batch, 784]>, y: &Tensor<shape![Batch], u32>) -> Scalar {
    let h = model.first.forward(x).relu();
    let h = model.second.forward(&h).relu();
    model.output.forward(&h).cross_entropy(y)
}

pub fn large(setup: &Setup) -> Workload {
    let batch = setup.batch(128);
    let (x, y) = (data::input(setup, batch), data::labels(setup, batch));
    Workload::training(setup, move |model: &Large| large_loss::value_and_grad(model, &x, &y))
}
