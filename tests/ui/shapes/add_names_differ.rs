use shapegrad::prelude::*;

dims!(Batch, Seq);

fn mistake(a: &Tensor<shape![Batch, 8]>, b: &Tensor<shape![Seq, 8]>) {
    let _ = a + b;
}

fn main() {}
