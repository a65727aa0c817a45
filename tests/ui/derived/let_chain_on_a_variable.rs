use shapegrad::prelude::*;

#[differentiable]
fn f(x: Option<f64>) -> f64 {
    if let Some(v) = x && v > 0.0 { v } else { 0.0 }
}

fn main() {}
