use shapegrad::prelude::*;

#[differentiable]
fn f(x: &Tensor<shape![3]>) -> Tensor<shape![3]> {
    x / x.values()[0]
}

fn main() {}
