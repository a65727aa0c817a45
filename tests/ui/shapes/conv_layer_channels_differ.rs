use shapegrad::prelude::*;

fn main() {
    let layer = nn::Conv2d::<1, 16, 3>::init(&mut Rng::new(0));
    layer.forward(&Tensor::<shape![8, 3, 28, 28]>::zeros());
}
