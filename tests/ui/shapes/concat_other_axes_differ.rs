use shapegrad::prelude::*;

fn mistake(a: &Tensor<shape![2, 3]>, b: &Tensor<shape![4, 5]>) {
    let _ = (a, b).concat::<0>();
}

fn main() {}
