use shapegrad::prelude::*;

#[derive(Clone, Copy, Differentiable)]
struct Meters(f64);

impl std::ops::Add for Meters {
    type Output = Meters;
    fn add(self, other: Meters) -> Meters {
        Meters(self.0 + other.0)
    }
}

#[differentiable]
fn f(a: Meters) -> f64 {
    (a + a).0
}

fn main() {}
