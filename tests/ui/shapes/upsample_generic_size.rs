use shapegrad::prelude::*;

fn up<H: Dim>(x: &Tensor<shape![8, 3, H, H]>) {
    x.upsample::<2>(shapegrad::Interpolation::Nearest);
}

fn main() {}
