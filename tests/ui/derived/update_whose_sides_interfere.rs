use shapegrad::prelude::*;

#[differentiable]
fn f(x: &Scalar, rng: &mut Rng) -> Scalar {
    let mut bins = [x.clone(), x.clone()];
    bins[rng.below(2)] += x * rng.uniform();
    bins[0].clone()
}

fn main() {}
