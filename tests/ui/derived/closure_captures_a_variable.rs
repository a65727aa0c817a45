use shapegrad::prelude::*;

#[differentiable]
fn f(x: f64) -> f64 {
    let twice = || x * 2.0;
    twice()
}

fn main() {}
