use shapegrad::prelude::*;

fn mistake(x: &Tensor<shape![8, 10, 64]>, weight: &Tensor<shape![10]>) {
    x.layer_norm(Some(weight), None, 1e-5);
}

fn main() {}
