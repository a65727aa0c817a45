use shapegrad::prelude::*;

fn mistake<const D: usize>(a: &Tensor<shape![3 * {D}]>, b: &Tensor<shape![192]>) {
    let _ = a + b;
}

fn main() {}
