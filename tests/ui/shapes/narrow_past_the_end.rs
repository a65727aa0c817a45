use shapegrad::prelude::*;

fn main() {
    let x = Tensor::<shape![2, 10]>::zeros();
    let _ = x.narrow::<1, 8, 4>();
}
