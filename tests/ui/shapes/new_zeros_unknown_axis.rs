use shapegrad::prelude::*;

dims!(Batch);

fn main() {
    let x = Tensor::<shape![2, 3]>::zeros();
    let _ = x.new_zeros::<shape![Batch, 3]>();
}
