use shapegrad::prelude::*;

fn main() {
    let x = Tensor::<shape![2, 2304]>::zeros();
    let _ = x.fit::<shape![2, 3 * {512}]>();
}
