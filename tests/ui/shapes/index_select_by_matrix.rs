use shapegrad::prelude::*;

fn main() {
    let x = Tensor::<shape![3, 5]>::zeros();
    let _ = x.index_select::<1>(&Tensor::<shape![3, 2], u32>::zeros());
}
