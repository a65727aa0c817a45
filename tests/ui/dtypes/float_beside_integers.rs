use shapegrad::prelude::*;

fn main() {
    let x = Tensor::<shape![3], i32>::zeros();
    let _ = &x * 0.5;
    let _ = x.lt(2.5);
}
