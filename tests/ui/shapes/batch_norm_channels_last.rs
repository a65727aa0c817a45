use shapegrad::prelude::*;

fn mistake(norm: &nn::BatchNorm<16>, x: &Tensor<shape![8, 28, 28, 16]>) {
    norm.forward(x);
}

fn main() {}
