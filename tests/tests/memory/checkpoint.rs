//! What `checkpoint` saves in a deep net.

use crate::{alone, with_peak};
use shapegrad::checkpoint;
use shapegrad::nn::Dropout;
use shapegrad::prelude::*;

type Rows = Tensor<shape![512, 4]>;
type Net = [Block; 32];

/// The feed-forward block of a transformer. It saves nine times its input, and a checkpoint still saves the input.
#[derive(Module)]
struct Block {
    up: Linear<4, 16>,
    dropout: Dropout,
    down: Linear<16, 4>,
}

#[differentiable]
impl Block {
    fn forward(&self, x: &Rows) -> Rows {
        x + self.down.forward(&self.dropout.forward(&self.up.forward(x).gelu()))
    }
}

#[differentiable]
fn loss(net: &Net, x: &Rows, recomputes: bool) -> Scalar {
    let mut h = x.clone();
    for block in net {
        h = if recomputes { checkpoint(|(block, h)| block.forward(h), (block, &h)) } else { block.forward(&h) };
    }
    h.square().mean()
}

fn taped(net: &Net, x: &Rows, recomputes: bool) -> [BlockGradient; 32] {
    loss(net, x, recomputes).backward();
    net.take_grads()
}

fn numbers(gradient: &[BlockGradient]) -> Vec<f32> {
    gradient.iter().flat_map(|block| [block.up.weight.to_vec(), block.down.weight.to_vec()].concat()).collect()
}

fn assert_a_third(gradient: fn(&Net, &Rows, bool) -> [BlockGradient; 32], has_dropout: bool) {
    // The lean run is first, and pays for every cache and thread. The other reuses its buffers without being charged.
    let [(lean, lean_peak), (full, full_peak)] = [true, false].map(|recomputes| {
        let rng = &mut Rng::new(0);
        let (mut net, x) = (Net::init(rng), Rows::randn(rng));
        if !has_dropout {
            net.eval();
        }
        let (gradient, peak) = with_peak(|| gradient(&net, &x, recomputes));
        (numbers(&gradient), peak)
    });
    println!("the peak is {lean_peak} bytes with checkpoints, and {full_peak} without");
    assert!(3 * lean_peak < full_peak);
    assert!(lean == full && full.iter().all(|part| part.is_normal()));
}

#[test]
fn on_the_tape() {
    alone(|| assert_a_third(taped, false));
}

#[test]
fn on_the_tape_under_dropout() {
    alone(|| assert_a_third(taped, true));
}

#[test]
fn in_derived_code() {
    alone(|| assert_a_third(loss::grad, false));
}

#[test]
fn in_derived_code_under_dropout() {
    alone(|| assert_a_third(loss::grad, true));
}
