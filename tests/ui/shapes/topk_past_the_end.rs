use shapegrad::prelude::*;

fn main() {
    let x = Tensor::<shape![2, 5]>::zeros();
    let _ = x.topk::<1, 6>();
}
