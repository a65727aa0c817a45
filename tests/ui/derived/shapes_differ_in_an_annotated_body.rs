use shapegrad::prelude::*;

#[differentiable]
fn f(x: &Tensor<shape![2, 3]>, w: &Tensor<shape![4, 5]>) -> Scalar {
    x.matmul(w).relu().sum()
}

fn main() {}
