use shapegrad::prelude::*;

#[differentiable]
fn f(x: f64) -> f64 {
    macro_rules! hidden {
        () => {
            x
        };
    }
    hidden!()
}

fn main() {}
