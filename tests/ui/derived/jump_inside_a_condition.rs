use shapegrad::prelude::*;

#[differentiable]
fn f(x: f64) -> f64 {
    if x > if x < 0.0 { return 0.0 } else { 1.0 } { x } else { -x }
}

fn main() {}
