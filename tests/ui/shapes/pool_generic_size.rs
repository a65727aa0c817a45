use shapegrad::prelude::*;

fn down<H: Dim>(x: &Tensor<shape![8, 3, H, H]>) {
    x.max_pool2d::<2>();
}

fn main() {}
