use shapegrad::prelude::*;

#[allow(non_snake_case)]
fn F(q: f64, p: f64) -> (f64, f64) {
    (p, -q)
}

#[differentiable]
fn f(q: f64) -> f64 {
    F(q, 1.0).1
}

fn main() {}
