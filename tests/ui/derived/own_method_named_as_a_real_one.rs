use shapegrad::differentiable;

trait Squash {
    fn sigmoid(self) -> Self;
}

impl Squash for f64 {
    fn sigmoid(self) -> f64 {
        self / (1.0 + self.abs())
    }
}

#[differentiable]
fn f(x: f64) -> f64 {
    x.sigmoid()
}

fn main() {}
