use shapegrad::prelude::*;

fn mistake(x: &Tensor<shape![2, 2, 2, 2, 2, 2]>) {
    let _ = [x, x].stack::<0>();
}

fn main() {}
