//! A short run of a model with most kinds of layer.

use crate::{gpu, on};
use shapegrad::nn::{BatchNorm, Conv2d, Dropout};
use shapegrad::optim::{AdamW, Schedule, clip_grad_norm};
use shapegrad::prelude::*;

dims!(Batch);
type Images = Tensor<shape![Batch, 1, 4, 4]>;
type Labels = Tensor<shape![Batch], u32>;

#[derive(Module)]
pub struct Net {
    #[module(adjust = |layer| layer.without_bias())]
    conv: Conv2d<1, 4, 3, 1, 1>,
    norm: BatchNorm<4>,
    #[module(init = 0.1)]
    dropout: Dropout,
    output: Linear<16, 4>,
}

#[differentiable]
fn loss(net: &Net, x: &Images, y: &Labels) -> Scalar {
    let h = net.norm.forward(&net.conv.forward(x)).gelu().max_pool2d::<2>().flatten::<1>();
    net.output.forward(&net.dropout.forward(&h)).cross_entropy(y)
}

/// Trains on a schedule, and returns the last loss and weights. `around` runs each step, and reads nothing.
pub fn train(epochs: usize, mut around: impl FnMut(&mut dyn FnMut())) -> (f32, Vec<f32>) {
    let rng = &mut Rng::new(0);
    // The label is the brightest quarter. The last batch of each epoch is short.
    let x = Images::randn_with(Batch(40), rng).unwrap();
    let data = Dataset::new((x.clone(), x.avg_pool2d::<2>().flatten::<1>().argmax::<1>())).unwrap();
    let (mut net, mut adam) = (Net::init(rng), AdamW::new(0.05).schedule(Schedule::cosine(60, 0.1)));
    for _ in 0..epochs {
        for (x, y) in data.batches(16).shuffled(rng) {
            around(&mut || {
                let mut grads = loss::grad(&net, &x, &y);
                let _ = clip_grad_norm(&net, &mut grads, 1.0);
                adam.step(&mut net, &grads);
            });
        }
    }
    net.eval();
    (loss(&net, &data.all().0, &data.all().1).item(), net.output.weight.to_vec())
}

#[test]
fn a_run_learns_what_it_does_on_the_cpu() {
    let run = || train(12, |step| step());
    let ((loss, weights), (expected_loss, expected)) = (run(), on(Device::CPU, run));
    assert!(loss < 0.3 && (loss - expected_loss).abs() < 1e-3, "{loss} on the GPU, and {expected_loss} on the CPU");
    shapegrad_tests::assert_close(&weights, &expected.into_iter().map(f64::from).collect::<Vec<_>>(), 1e-3);
}

#[test]
fn a_step_copies_nothing_to_the_host_and_a_run_leaks_nothing() {
    // The first run leaves pooling's tables on the device.
    train(1, |step| step());
    let before = gpu().usage();
    train(2, |step| {
        step();
        assert_eq!(gpu().usage().downloads, before.downloads);
    });
    assert_eq!(gpu().usage().bytes_in_use, before.bytes_in_use);
}

#[test]
fn two_runs_have_the_same_bits() {
    assert_eq!(train(2, |step| step()), train(2, |step| step()));
}
