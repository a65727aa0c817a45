use shapegrad::prelude::*;

#[differentiable]
fn f(x: [f64; 3]) -> f64 {
    let [.., last] = x;
    last
}

fn main() {}
