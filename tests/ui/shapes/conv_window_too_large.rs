use shapegrad::prelude::*;

fn main() {
    let x = Tensor::<shape![8, 3, 28, 4]>::zeros();
    let weight = Tensor::<shape![16, 3, 5, 5]>::zeros();
    x.conv2d(&weight, None, shape::Window::<5, 1>);
}
