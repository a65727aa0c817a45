use shapegrad::prelude::*;

dims!(Seq);

fn mistake(_: &Tensor<shape![Seq - 1, 3]>) {
}

fn main() {}
