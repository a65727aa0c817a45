use shapegrad::prelude::*;

#[differentiable]
fn f(x: f64) -> f64 {
    let mut y = 0.0;
    if std::mem::replace(&mut y, x) > 0.0 { 0.0 } else { y }
}

fn main() {}
