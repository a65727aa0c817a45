use shapegrad::prelude::*;

fn main() {
    let _ = Tensor::new(vec![1.0_f32, 2.0]);
}
