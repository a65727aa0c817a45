use shapegrad::prelude::*;

dims!(Batch, Seq);

fn main() {
    let _ = Tensor::<shape![Batch, Seq]>::from_vec(vec![0.0; 6]);
}
