use shapegrad::prelude::*;

fn main() {
    let chain = <(Linear<64, 128>, shapegrad::nn::Relu, Linear<100, 10>)>::init(&mut Rng::new(0));
    chain.forward(&Tensor::<shape![32, 64]>::zeros());
}
