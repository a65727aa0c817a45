use shapegrad::prelude::*;

fn main() {
    Tensor::<shape![10, 15]>::ones().rotary(Rotary::HALVES, 0);
}
