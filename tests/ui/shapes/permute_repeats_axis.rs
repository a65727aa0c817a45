use shapegrad::prelude::*;

fn mistake(x: &Tensor<shape![2, 3, 4]>) {
    let _ = x.permute::<0, 2, -1>();
}

fn main() {}
