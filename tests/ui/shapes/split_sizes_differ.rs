use shapegrad::prelude::*;

fn main() {
    let x = Tensor::<shape![2, 5]>::zeros();
    let _ = x.split::<1, 2, 2>();
}
