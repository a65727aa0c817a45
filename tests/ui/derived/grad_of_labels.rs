use shapegrad::prelude::*;

#[differentiable]
fn f(labels: &Tensor<shape![2], u32>, x: &Tensor<shape![2, 3]>) -> Scalar {
    x.cross_entropy(labels)
}

fn main() {
    f::grad(&Tensor::zeros(), &Tensor::zeros());
}
