use shapegrad::prelude::*;

dims!(Batch, Seq);

fn main() {
    let x = Tensor::<shape![Batch, Seq, 768]>::zeros_with((Batch(2), Seq(3))).unwrap();
    let _ = x.reshape::<shape![Seq, Batch, 768]>();
}
