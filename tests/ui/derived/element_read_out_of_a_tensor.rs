use shapegrad::prelude::*;

#[differentiable]
fn f(x: &Tensor<shape![3]>) -> Tensor<shape![3]> {
    x / x.at([0])
}

fn main() {}
