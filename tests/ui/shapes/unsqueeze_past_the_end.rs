use shapegrad::prelude::*;

dims!(Batch);

fn mistake(x: &Tensor<shape![Batch, 10]>) {
    let _ = x.unsqueeze::<3>();
}

fn main() {}
