use shapegrad::prelude::*;

fn down<L: shapegrad::shape::Pooled<2>>(_: &Tensor<shape![8, 3, L]>) {}

fn main() {
    down(&Tensor::<shape![8, 3, 1]>::zeros());
}
