use shapegrad::prelude::*;

#[differentiable]
fn f(x: (f64, f64)) -> f64 {
    match x {
        (0.0, v) | (v, _) => v,
    }
}

fn main() {}
