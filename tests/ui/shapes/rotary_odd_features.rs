use shapegrad::prelude::*;

fn main() {
    let _ = Tensor::<shape![10, 15]>::ones().rotary(shapegrad::Rotary::HALVES, 0);
}
