use shapegrad::prelude::*;

#[differentiable]
fn f(x: f64) -> f64 {
    dbg!(x)
}

fn main() {}
