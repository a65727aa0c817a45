use shapegrad::prelude::*;

fn mistake(a: &Tensor<shape![3, 4]>) {
    let _ = a.inverse();
}

fn main() {}
