use shapegrad::prelude::*;

dims!(Batch);

fn main() {
    let _ = Tensor::<shape![Batch, 784]>::zeros();
}
