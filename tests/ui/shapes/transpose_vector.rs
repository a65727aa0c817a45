use shapegrad::prelude::*;

fn mistake(x: &Tensor<shape![10]>) {
    let _ = x.t();
}

fn main() {}
