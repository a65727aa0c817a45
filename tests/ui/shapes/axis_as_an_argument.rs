use shapegrad::prelude::*;

fn main() {
    let x = Tensor::<shape![4, 3]>::ones();
    let _ = x.softmax(-1);
}
