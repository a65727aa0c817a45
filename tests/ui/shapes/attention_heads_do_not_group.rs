use shapegrad::prelude::*;

fn main() {
    let keys = Tensor::<shape![2, 4, 10, 16]>::ones();
    let _ = Tensor::<shape![2, 6, 10, 16]>::ones().attention(&keys, &keys, shapegrad::Attend::ALL);
}
