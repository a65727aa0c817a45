use shapegrad::prelude::*;

#[differentiable]
fn f(x: f64, n: u32) -> f64 {
    if n == 0 { x } else { f(x, n - 1) * x }
}

fn main() {}
