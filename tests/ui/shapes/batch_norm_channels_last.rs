use shapegrad::prelude::*;

fn mistake(norm: &BatchNorm2d<16>, x: &Tensor<shape![8, 28, 28, 16]>) {
    norm.forward(x);
}

fn main() {}
