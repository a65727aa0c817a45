use shapegrad::prelude::*;

dims!(Batch);

fn mistake(x: &Tensor<shape![Batch, 7, 53, 59]>) {
    let _ = x.flatten::<1>();
}

fn main() {}
