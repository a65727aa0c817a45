use shapegrad::prelude::*;

fn main() {
    let _ = Dataset::new(Tensor::<shape![100, 4]>::zeros());
}
