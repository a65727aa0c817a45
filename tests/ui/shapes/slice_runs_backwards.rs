use shapegrad::prelude::*;

fn mistake(x: &Tensor<shape![10]>) {
    let _ = x.slice::<0, 5, 3, 1>();
}

fn main() {}
