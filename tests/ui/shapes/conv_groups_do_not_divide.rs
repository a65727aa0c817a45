use shapegrad::prelude::*;

fn main() {
    let x = Tensor::<shape![8, 6, 28]>::zeros();
    let weight = Tensor::<shape![4, 2, 3]>::zeros();
    let _ = x.grouped_conv1d(&weight, None, shape::Window::<3, 1>, Const::<2>);
}
