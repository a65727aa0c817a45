use shapegrad::prelude::*;

fn main() {
    let x = Tensor::<shape![8, 3, 28]>::zeros();
    let weight = Tensor::<shape![16, 3, 3]>::zeros();
    x.conv1d(&weight, None, shape::Window::<3, 0>);
}
