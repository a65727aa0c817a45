use shapegrad::prelude::*;

#[differentiable]
fn loss(w: &Tensor<shape![4, 1]>, x: &Tensor<shape![16, 3]>, y: &Tensor<shape![16, 1]>) -> Scalar {
    x.matmul(w).mse(y)
}

fn main() {}
