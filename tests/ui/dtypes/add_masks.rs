use shapegrad::prelude::*;

fn main() {
    let mask = Tensor::<shape![3], bool>::zeros();
    let _ = &mask + &mask;
}
