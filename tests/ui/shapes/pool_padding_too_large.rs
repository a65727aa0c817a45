use shapegrad::prelude::*;

fn main() {
    let x = Tensor::<shape![8, 3, 28]>::zeros();
    let _ = x.max_pool1d_with(shape::Window::<3, 1, 2>);
}
