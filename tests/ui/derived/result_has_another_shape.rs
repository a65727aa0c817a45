use shapegrad::prelude::*;

#[differentiable]
fn f(x: &Tensor<shape![2, 3]>) -> Tensor<shape![2, 3]> {
    x.t().exp()
}

fn main() {}
