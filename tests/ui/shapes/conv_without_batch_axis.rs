use shapegrad::prelude::*;

fn main() {
    let x = Tensor::<shape![3, 28, 28]>::zeros();
    let weight = Tensor::<shape![16, 3, 3, 3]>::zeros();
    x.conv2d(&weight, None, shape::Window::<3, 1>);
}
