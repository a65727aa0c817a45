use shapegrad::prelude::*;

dims!(Batch);

fn mistake(x: &Tensor<shape![Batch, 3]>) {
    let _ = x.to_array();
}

fn main() {}
