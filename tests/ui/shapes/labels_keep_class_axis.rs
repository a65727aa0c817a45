use shapegrad::prelude::*;

dims!(Batch);

fn mistake(a: &Tensor<shape![Batch, 10]>, b: &Tensor<shape![Batch, 10], u32>) {
    let _ = a.cross_entropy(b);
}

fn main() {}
