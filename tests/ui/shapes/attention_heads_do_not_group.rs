use shapegrad::prelude::*;

fn main() {
    let keys = Tensor::<shape![2, 4, 10, 16]>::ones();
    Tensor::<shape![2, 6, 10, 16]>::ones().attention(&keys, &keys, Attend::ALL);
}
