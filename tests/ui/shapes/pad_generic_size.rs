use shapegrad::prelude::*;

fn lengthen<D: Dim>(x: &Tensor<shape![D]>) {
    let _ = x.pad::<0, 1, 1>(0.0);
}

fn main() {}
