use shapegrad::prelude::*;

dims!(Batch);

fn layer<S: shape::Ends<Const<784>>>(_: &Tensor<S>) {}

fn mistake(x: &Tensor<shape![Batch, 128]>) {
    layer(x);
}

fn main() {}
