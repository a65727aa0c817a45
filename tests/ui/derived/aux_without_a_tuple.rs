use shapegrad::prelude::*;

#[differentiable(aux)]
fn f(x: f64) -> f64 {
    x
}

fn main() {}
