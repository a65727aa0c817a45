use shapegrad::prelude::*;

#[differentiable]
fn f(x: f64) -> f64 {
    x * x
}

fn main() {
    f::hvp(1.0, &1.0);
}
