use shapegrad::prelude::*;

fn main() {
    let _ = Tensor::<shape![1, 2, 3, 4, 5, 6, 7]>::zeros();
}
