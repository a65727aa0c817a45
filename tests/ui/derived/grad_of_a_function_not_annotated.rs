use shapegrad::prelude::*;

fn loss(x: &Scalar) -> Scalar {
    x.square()
}

fn main() {
    loss::grad(&Tensor::new(1.0_f32));
}
