use shapegrad::prelude::*;

#[differentiable]
fn f(xs: &[f64], mut scale: f64) -> f64 {
    for y in xs.iter().map(move |x| x * scale) {
        scale += y;
    }
    scale
}

fn main() {}
