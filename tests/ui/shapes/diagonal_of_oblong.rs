use shapegrad::prelude::*;

fn main() {
    let x = Tensor::<shape![3, 5]>::zeros();
    let _ = x.diagonal();
}
