use shapegrad::prelude::*;

fn up<O: Dim, const G: usize>(x: &Tensor<shape![8, 4, 7]>, weight: &Tensor<shape![4, O, 3]>) {
    x.grouped_conv_transpose1d(weight, None, shape::Window::<3, 1>, Const::<G>);
}

fn main() {}
