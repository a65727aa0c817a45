use shapegrad::prelude::*;

dims!(Batch);

fn mistake<D: Dim>(x: &Tensor<shape![Batch, D]>) {
    let _ = x.chunk::<1, 2>();
}

fn main() {}
