use shapegrad::prelude::*;

#[derive(Module)]
struct Mlp {
    output: Linear<3, 1>,
}

impl Mlp {
    fn forward(&self, x: &Tensor<shape![8, 3]>) -> Tensor<shape![8, 1]> {
        self.output.forward(x)
    }
}

#[differentiable]
fn loss(model: &Mlp, x: &Tensor<shape![8, 3]>) -> Scalar {
    model.forward(x).sum()
}

fn main() {}
