use shapegrad::prelude::*;

dims!(Batch);

fn main() {
    let x = Tensor::<shape![Batch, 16, 5, 5]>::zeros_with(Batch(2)).unwrap();
    let _ = x.reshape::<shape![Batch, 256]>();
}
