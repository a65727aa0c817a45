use shapegrad::prelude::*;

fn mistake(x: &Tensor<shape![10]>) {
    let _ = x.slice::<0, 0, 4, 0>();
}

fn main() {}
