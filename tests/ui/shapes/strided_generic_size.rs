use shapegrad::prelude::*;

fn block<L: shape::Strided<2>>(_: &Tensor<shape![8, 3, L]>) {}

fn stage<L: Dim>(x: &Tensor<shape![8, 3, L]>) {
    block(x);
}

fn main() {}
