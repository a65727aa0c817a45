use shapegrad::prelude::*;

#[differentiable]
fn bend(x: f64) -> f64 {
    x * x
}

#[differentiable]
fn f(x: f64) -> f64 {
    fn bend(x: f64) -> f64 {
        x + 1.0
    }
    bend(x)
}

fn main() {}
