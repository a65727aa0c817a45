use shapegrad::prelude::*;

fn main() {
    let x = Tensor::<shape![3, 5]>::zeros();
    let _ = x.gather::<1>(&Tensor::<shape![4, 2], u32>::zeros());
}
