use shapegrad::prelude::*;

fn main() {
    let x = Tensor::<shape![5]>::zeros();
    let _ = x.tril(0);
}
