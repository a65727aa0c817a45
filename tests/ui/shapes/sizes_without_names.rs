use shapegrad::prelude::*;

dims!(Batch);

fn main() {
    let _ = Tensor::<shape![Batch, 3]>::zeros_with(32);
}
