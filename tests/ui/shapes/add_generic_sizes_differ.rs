use shapegrad::prelude::*;

fn mistake<const M: usize, const N: usize>(a: &Tensor<shape![{M}]>, b: &Tensor<shape![{N}]>) {
    let _ = a + b;
}

fn main() {}
