use shapegrad::prelude::*;

fn main() {
    let x = Tensor::<shape![5]>::zeros();
    let _ = x.masked_fill(&Tensor::<shape![3, 5], bool>::zeros(), 0.0);
}
