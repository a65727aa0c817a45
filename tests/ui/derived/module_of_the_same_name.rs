use shapegrad::prelude::*;

mod loss {}

#[differentiable]
fn loss(x: f64) -> f64 {
    x
}

fn main() {}
