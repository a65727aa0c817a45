use shapegrad::prelude::*;

#[differentiable]
fn f(x: f64, out: &mut f64) -> f64 {
    *out = x;
    *out
}

fn main() {}
