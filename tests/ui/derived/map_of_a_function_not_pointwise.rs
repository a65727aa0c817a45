use shapegrad::prelude::*;

#[differentiable]
fn f(x: f32) -> f32 {
    x * x
}

fn main() {
    Tensor::<shape![3]>::zeros().map::<f>();
}
