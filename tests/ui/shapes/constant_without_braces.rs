use shapegrad::prelude::*;

dims!(Batch);

fn mistake<const N: usize>(_: &Tensor<shape![Batch, N]>) {
}

fn main() {}
