use shapegrad::prelude::*;

#[differentiable]
fn f(x: &[f64]) -> f64 {
    let items = x.iter();
    items.sum()
}

fn main() {}
