use shapegrad::prelude::*;

#[differentiable]
fn f(x: f64, g: impl Fn(f64) -> f64) -> f64 {
    g(x)
}

fn main() {
    f::grad(1.0, f64::sin);
}
