use shapegrad::prelude::*;

dims!(Batch);

fn mistake(a: &Tensor<shape![Batch, 50257]>, b: &Tensor<shape![Batch, 3]>) {
    let _ = (a, b).concat::<1>();
}

fn main() {}
