use shapegrad::prelude::*;

fn main() {
    let layer = nn::Conv2d::<4, 6, 3, 1, 0, 1, 4>::init(&mut Rng::new(0));
    layer.forward(&Tensor::<shape![8, 4, 28, 28]>::zeros());
}
