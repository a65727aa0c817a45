use shapegrad::prelude::*;

fn mistake(a: &Tensor<shape![4, 2, 3]>, b: &Tensor<shape![8, 3, 5]>) {
    let _ = a.matmul(b);
}

fn main() {}
