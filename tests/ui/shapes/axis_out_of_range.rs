use shapegrad::prelude::*;

dims!(Batch);

fn mistake(x: &Tensor<shape![Batch, 10]>) {
    let _ = x.softmax::<2>();
}

fn main() {}
