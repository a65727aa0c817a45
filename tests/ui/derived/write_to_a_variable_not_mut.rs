use shapegrad::prelude::*;

#[differentiable]
fn f(x: f64) -> f64 {
    let total = x;
    total += x;
    total
}

fn main() {}
