use shapegrad::prelude::*;

dims!(Batch);

fn mistake(x: &Tensor<shape![Batch, 10]>) {
    let _ = x - x.mean_axis::<1>();
}

fn main() {}
