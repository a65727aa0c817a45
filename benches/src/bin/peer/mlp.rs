//! `tiny_mlp`, where overhead is all, and `mlp`, where matrix products are.

use crate::data;
use crate::timing::Workload;
use shapegrad::prelude::*;

#[derive(Module)]
struct Tiny {
    first: Linear<8, 32>,
    second: Linear<32, 32>,
    output: Linear<32, 1>,
}

#[differentiable]
fn tiny_loss(model: &Tiny, x: &Tensor<shape![16, 8]>, y: &Tensor<shape![16, 1]>) -> Scalar {
    let h = model.first.forward(x).tanh();
    let h = model.second.forward(&h).tanh();
    model.output.forward(&h).mse(y)
}

pub fn tiny() -> Workload {
    let (x, y) = (data::input(), data::target());
    Workload::training(data::model(), move |model: &Tiny| tiny_loss::value_and_grad(model, &x, &y))
}

#[derive(Module)]
struct Large {
    first: Linear<784, 512>,
    second: Linear<512, 256>,
    output: Linear<256, 10>,
}

#[differentiable]
fn large_loss(model: &Large, x: &Tensor<shape![128, 784]>, y: &Tensor<shape![128], u32>) -> Scalar {
    let h = model.first.forward(x).relu();
    let h = model.second.forward(&h).relu();
    model.output.forward(&h).cross_entropy(y)
}

pub fn large() -> Workload {
    let (x, y) = (data::input(), data::labels());
    Workload::training(data::model(), move |model: &Large| large_loss::value_and_grad(model, &x, &y))
}
