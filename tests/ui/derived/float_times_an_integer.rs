use shapegrad::prelude::*;

#[differentiable]
fn f(x: f64, count: usize) -> f64 {
    x * count
}

fn main() {}
