use shapegrad::prelude::*;

fn main() {
    let x = Tensor::<shape![8, 3, 28]>::zeros();
    let _ = x.adaptive_avg_pool1d::<0>();
}
