use shapegrad::prelude::*;

dims!(Batch);

fn mistake(a: &Tensor<shape![Batch, 1]>, b: &Tensor<shape![Batch]>) {
    let _ = a.mse(b);
}

fn main() {}
