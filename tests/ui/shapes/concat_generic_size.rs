use shapegrad::prelude::*;

fn mistake<P: Dim>(a: &Tensor<shape![1, 64]>, b: &Tensor<shape![P, 64]>) {
    let _ = (a, b).concat::<0>();
}

fn main() {}
