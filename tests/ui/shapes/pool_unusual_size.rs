use shapegrad::prelude::*;

fn main() {
    let audio = Tensor::<shape![8, 1, 16001]>::zeros();
    audio.max_pool1d::<3>();
}
