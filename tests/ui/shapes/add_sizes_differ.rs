use shapegrad::prelude::*;

dims!(Batch);

fn mistake(a: &Tensor<shape![Batch, 10]>, b: &Tensor<shape![12]>) {
    let _ = a + b;
}

fn main() {}
