use shapegrad::prelude::*;

fn main() {
    let x = Tensor::<shape![2, 10]>::zeros();
    let _ = x.slice::<1, 0, 12, 2>();
}
