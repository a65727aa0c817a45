use shapegrad::prelude::*;

fn main() {
    let x = Tensor::<shape![8, 3, 2]>::zeros();
    let weight = Tensor::<shape![3, 16, 3]>::zeros();
    x.conv_transpose1d(&weight, None, shape::Window::<3, 1, 2>);
}
