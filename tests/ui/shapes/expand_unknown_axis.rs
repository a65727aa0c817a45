use shapegrad::prelude::*;

dims!(Batch);

fn main() {
    let x = Tensor::<shape![1, 3]>::zeros();
    let _ = x.expand::<shape![Batch, 3]>();
}
