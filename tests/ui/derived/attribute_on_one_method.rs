use shapegrad::prelude::*;

struct Point(f64);

impl Point {
    #[differentiable]
    fn twice(&self) -> f64 {
        self.0 * 2.0
    }
}

fn main() {}
