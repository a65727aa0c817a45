use shapegrad::prelude::*;

fn level<L: shape::Halves>(_: &Tensor<shape![8, 3, L]>) {}

fn main() {
    level(&Tensor::<shape![8, 3, 7]>::zeros());
}
