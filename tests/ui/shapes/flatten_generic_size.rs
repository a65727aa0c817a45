use shapegrad::prelude::*;

dims!(Batch);

fn mistake<const C: usize>(x: &Tensor<shape![Batch, {C}, 7, 7]>) {
    let _ = x.flatten::<1>();
}

fn main() {}
