use shapegrad::prelude::*;

#[differentiable]
fn square(x: f64) -> f64 {
    x * x
}

#[differentiable]
fn f(x: f64) -> f64 {
    let square = |v: f64| v + 1.0;
    square(x)
}

fn main() {}
