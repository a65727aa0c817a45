//! `cnn`: two convolutions with pooling, on images the size of MNIST's.

use crate::data;
use crate::setup::{Batch, Setup};
use crate::workload::{Workload, with_adam};
use shapegrad::nn::Conv2d;
use shapegrad::prelude::*;

/// The convolutions make `C` and then `D` channels, which flatten to `F` features.
#[derive(Module)]
struct Cnn<const C: usize, const D: usize, const F: usize, const O: usize> {
    first: Conv2d<1, C, 3, 1, 1>,
    second: Conv2d<C, D, 3, 1, 1>,
    output: Linear<F, O>,
}

#[differentiable]
fn loss<const C: usize, const D: usize, const F: usize, const O: usize>(
    model: &Cnn<C, D, F, O>,
    x: &Tensor<shape![Batch, 1, 28, 28]>,
    y: &Tensor<shape![Batch], u32>,
) -> Scalar {
    let h = model.first.forward(x).relu().max_pool2d::<2>();
    let h = model.second.forward(&h).relu().max_pool2d::<2>();
    model.output.forward(&h.reshape::<shape![Batch, { F }]>()).cross_entropy(y)
}

pub fn workload<const C: usize, const D: usize, const F: usize, const O: usize>(setup: &Setup) -> Workload {
    let batch = setup.batch(64);
    let examples = (data::input(setup, batch), data::labels(setup, batch));
    Workload::training(setup, with_adam::<Cnn<C, D, F, O>>(setup), examples, loss, loss::value_and_grad)
}
