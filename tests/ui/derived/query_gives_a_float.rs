use shapegrad::prelude::*;

#[derive(Differentiable)]
struct Disc(f64);

impl Disc {
    fn size(&self) -> f64 {
        self.0
    }
}

#[differentiable]
fn f(disc: &Disc) -> f64 {
    disc.size()
}

fn main() {}
