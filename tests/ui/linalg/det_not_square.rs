use shapegrad::prelude::*;

fn mistake(a: &Tensor<shape![2, 3, 4]>) {
    let _ = a.det();
}

fn main() {}
