use shapegrad::prelude::*;

fn main() {
    let x = Tensor::<shape![2, 3, 5]>::zeros();
    let _ = x.mean_axes::<axes![0, 3]>();
}
