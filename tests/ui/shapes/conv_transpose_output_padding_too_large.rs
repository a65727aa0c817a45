use shapegrad::prelude::*;

fn main() {
    let x = Tensor::<shape![8, 3, 7]>::zeros();
    let weight = Tensor::<shape![3, 16, 3]>::zeros();
    let _ = x.conv_transpose1d(&weight, None, shape::Window::<3, 2>.output_padding::<2>());
}
