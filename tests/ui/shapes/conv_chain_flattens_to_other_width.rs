use shapegrad::prelude::*;

use shapegrad::nn::{Flatten, MaxPool2d};

fn main() {
    let model = <(nn::Conv2d<1, 4, 5>, MaxPool2d<2>, Flatten, Linear<784, 10>)>::init(&mut Rng::new(0));
    model.forward(&Tensor::<shape![8, 1, 28, 28]>::zeros());
}
