use shapegrad::prelude::*;
use std::ops::Add;

trait Squash {
    fn squash(self) -> Self;
}

impl Squash for f64 {
    fn squash(self) -> f64 {
        self / (1.0 + self.abs())
    }
}

#[differentiable]
fn own(x: f64) -> f64 {
    Squash::squash(x)
}

#[differentiable]
fn standard(x: f64) -> f64 {
    Add::add(x, x)
}

fn main() {}
