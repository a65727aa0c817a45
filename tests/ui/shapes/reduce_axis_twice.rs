use shapegrad::prelude::*;

fn main() {
    let x = Tensor::<shape![2, 3, 5]>::zeros();
    let _ = x.sum_axes::<axes![2, -1]>();
}
