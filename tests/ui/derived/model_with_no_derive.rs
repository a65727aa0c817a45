use shapegrad::prelude::*;

struct Mlp {
    output: Linear<3, 1>,
}

#[differentiable]
fn loss(model: &Mlp, x: &Tensor<shape![8, 3]>) -> Scalar {
    model.output.forward(x).sum()
}

fn main() {}
