use shapegrad::prelude::*;

fn main() {
    let _ = Tensor::<shape![8, 10, 5]>::ones().group_norm::<4>(None, None, 1e-5);
}
