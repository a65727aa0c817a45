use shapegrad::prelude::*;

fn features(layer: &nn::Conv2d<1, 4, 5>, x: &Tensor<shape![8, 1, 28, 28]>) -> Tensor<shape![8, 4, 28, 28]> {
    layer.forward(x)
}

fn main() {}
