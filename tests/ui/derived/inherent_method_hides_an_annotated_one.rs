use shapegrad::prelude::*;

#[differentiable]
trait Curve: Differentiable {
    fn at(&self, x: f64) -> f64 {
        x
    }
}

#[derive(Differentiable)]
struct Parabola;

impl Parabola {
    fn at(&self, x: f64) -> f64 {
        x * x
    }
}

#[differentiable]
impl Curve for Parabola {
    fn at(&self, x: f64) -> f64 {
        x
    }
}

fn main() {}
