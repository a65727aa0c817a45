use shapegrad::prelude::*;

fn mistake(_: &Tensor<shape![Batch, 3]>) {
}

fn main() {}
