use shapegrad::prelude::*;

#[derive(Module)]
struct Scale {
    gain: Tensor<shape![4]>,
}

fn main() {}
