use shapegrad::prelude::*;

fn main() {
    let x = Tensor::<shape![8, 3, 28]>::zeros();
    x.max_pool1d_with(Window::<3, 1, 2>);
}
