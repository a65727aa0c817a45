use shapegrad::prelude::*;

fn lengthen<D: Dim>(x: &Tensor<shape![D]>) {
    let _ = x.repeat::<0, 2>();
}

fn main() {}
