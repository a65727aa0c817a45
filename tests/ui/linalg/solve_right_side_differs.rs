use shapegrad::prelude::*;

fn mistake(a: &Tensor<shape![4, 4]>, b: &Tensor<shape![3, 4]>) {
    let _ = a.solve(b);
}

fn main() {}
