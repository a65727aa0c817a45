use shapegrad::prelude::*;

#[differentiable(forward)]
fn f(x: f64) -> f64 {
    x
}

fn main() {}
