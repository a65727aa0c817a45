use shapegrad::prelude::*;

#[derive(Differentiable)]
struct Point(f64, f64);

impl Point {
    fn length(&self) -> f64 {
        self.0.hypot(self.1)
    }
}

#[differentiable]
fn f(point: &Point) -> f64 {
    point.length()
}

fn main() {}
