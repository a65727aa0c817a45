use shapegrad::prelude::*;

dims!(Batch);

fn mistake(x: &Tensor<shape![Batch, 10]>) {
    let _ = x.transpose::<0, 2>();
}

fn main() {}
