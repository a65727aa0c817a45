use shapegrad::prelude::*;

#[differentiable(tape)]
fn f(x: &Scalar, k: f32) -> Scalar {
    x * k
}

fn main() {}
