use shapegrad::prelude::*;

#[differentiable]
fn f(mut x: f64) -> f64 {
    constant!(x *= 2.0);
    x
}

fn main() {}
