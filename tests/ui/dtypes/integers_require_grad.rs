use shapegrad::prelude::*;

fn main() {
    let _ = Tensor::<shape![3], i64>::zeros().requires_grad();
}
