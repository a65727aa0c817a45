use shapegrad::prelude::*;

#[differentiable]
fn f(x: f64) -> f64 {
    let mut z = x;
    #[cfg(any())]
    {
        z *= 2.0;
    }
    z
}

fn main() {}
