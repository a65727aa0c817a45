use shapegrad::prelude::*;

fn main() {
    let chain = <(nn::Conv2d<1, 4, 3>, nn::Relu, Linear<144, 10>)>::init(&mut Rng::new(0));
    let _ = chain.forward(&Tensor::<shape![32, 1, 8, 8]>::zeros());
}
