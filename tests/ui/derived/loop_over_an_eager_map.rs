use shapegrad::prelude::*;

#[differentiable]
fn f(mut scale: f64, #[constant] xs: [f64; 2]) -> f64 {
    for y in xs.map(|x| x * scale) {
        scale += y;
    }
    scale
}

fn main() {}
