use shapegrad::prelude::*;

fn main() {
    let x = Tensor::<shape![4, 3]>::ones();
    let _ = x.narrow_with::<0, _>(1, 2);
}
