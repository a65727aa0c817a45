use shapegrad::prelude::*;

fn mistake(x: &Tensor<shape![2, 3]>) {
    let _ = x.expand::<shape![4, 3]>();
}

fn main() {}
