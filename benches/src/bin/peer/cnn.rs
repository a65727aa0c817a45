//! `cnn`: two convolutions with pooling, on images the size of MNIST's.

use crate::data;
use crate::setup::{Batch, Setup};
use crate::timing::Workload;
use shapegrad::prelude::*;

#[derive(Module)]
struct Cnn {
    first: Conv2d<1, 16, 3, 1, 1>,
    second: Conv2d<16, 32, 3, 1, 1>,
    output: Linear<1568, 10>,
}

#[differentiable]
fn loss(model: &Cnn, x: &Tensor<shape![Batch, 1, 28, 28]>, y: &Tensor<shape![Batch], u32>) -> Scalar {
    let h = model.first.forward(x).relu().max_pool2d::<2>();
    let h = model.second.forward(&h).relu().max_pool2d::<2>();
    model.output.forward(&h.flatten::<1>()).cross_entropy(y)
}

pub fn workload(setup: &Setup) -> Workload {
    let batch = setup.batch(64);
    let (x, y) = (data::input(setup, batch), data::labels(setup, batch));
    Workload::training(setup, move |model: &Cnn| loss::value_and_grad(model, &x, &y))
}
