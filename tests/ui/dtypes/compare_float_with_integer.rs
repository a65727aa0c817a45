use shapegrad::prelude::*;

fn main() {
    let x = Tensor::<shape![3]>::zeros();
    let _ = x.eq(&Tensor::<shape![3], u32>::zeros());
}
