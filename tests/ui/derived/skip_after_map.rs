use shapegrad::prelude::*;

#[differentiable]
fn f(x: &[f64]) -> f64 {
    x.iter().map(|v| v * v).skip(1).sum()
}

fn main() {}
