use shapegrad::prelude::*;

fn mistake<const D: usize, const H: usize>(x: &Tensor<shape![{D}]>) {
    let _ = x.reshape::<shape![{H}, {D} / {H}]>();
}

fn main() {
    mistake::<100, 8>(&Tensor::zeros());
}
