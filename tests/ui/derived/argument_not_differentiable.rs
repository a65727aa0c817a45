use shapegrad::prelude::*;

struct Settings {
    scale: f64,
}

#[differentiable]
fn f(x: f64, settings: &Settings) -> f64 {
    x * settings.scale
}

fn main() {}
