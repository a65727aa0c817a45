use shapegrad::prelude::*;

fn main() {
    let layer = Linear::<64, 128>::init(&mut Rng::new(0));
    layer.forward(&Tensor::<shape![32, 100]>::zeros());
}
