//! Annotated code that calls the annotated items of another crate.
#![deny(warnings, missing_docs, clippy::pedantic)]
#![allow(clippy::float_cmp)] // The expected values are exact.

use sg::annotated;
use sg::prelude::*;
use shapegrad_renamed::{self as other, Count, Mlp, Potential, Spring, cube, euler, total};

#[differentiable(wrt(stiffness, rest))]
fn pull(stiffness: f64, rest: f64) -> f64 {
    Spring::pair(stiffness, rest).force(3.0)
}

#[derive(Clone, Differentiable)]
struct Slope(f64);

#[differentiable]
impl Potential for Slope {
    fn energy(&self, x: f64) -> f64 {
        self.0 * x
    }
}

#[differentiable]
fn climb(spring: &Spring, slope: &Slope, x: f64) -> f64 {
    spring.work(x) + slope.work(spring.stiffness)
}

#[test]
fn methods_and_traits() {
    assert_eq!(pull::value_and_grad(5.0, 1.0), (-20.0, (-4.0, 10.0)));
    let spring = Spring::pair(5.0, 1.0);
    assert_eq!(climb::grad(&spring, &Slope(0.5), 3.0).stiffness, 3.5);
    climb::gradcheck(&spring, &Slope(0.5), 3.0).unwrap();
}

#[differentiable]
fn mixed(x: f64) -> f64 {
    let (sum, _) = total(&[x, -x, 2.0 * x, 100.0 * x], Count::Power(2), 10.0);
    sum + other::half_held(x) + other::snap(x) + constant!(x.exp())
}

#[differentiable]
fn widened(x: f32) -> f64 {
    other::half_held(f64::from(x))
}

#[test]
fn functions_rules_and_constants() {
    assert_eq!(mixed::grad(1.5), 15.0 + 1.5 + 1.0);
    assert_eq!(total::value_and_grad(&[1.0, -2.0], Count::Plain, 5.0), ((1.0, 1), vec![1.0, 0.0]));
    assert_eq!(widened::grad(3.0), 3.0);
    assert_eq!(cube::hessian(2.0), 12.0);
}

#[differentiable]
fn decay(y: f64) -> f64 {
    -y
}

#[differentiable]
fn flows(y: f64) -> f64 {
    euler(decay, y, 2) + euler(other::cube, y, 1)
}

#[test]
fn functions_as_arguments() {
    assert_eq!(euler::grad(annotated!(decay), 1.0, 2), 0.25);
    assert_eq!(euler::grad(annotated!(other::half_held), 3.0, 1), 4.0);
    assert_eq!(flows::grad(2.0), 0.25 + 13.0);
}

dims!(Batch);

#[derive(Module)]
struct Wrapped {
    inner: Mlp,
    head: Linear<1, 1, f64>,
}

#[differentiable]
fn loss(model: &Wrapped, x: &Tensor<shape![Batch, 2], f64>) -> Scalar<f64> {
    other::tower(&model.head.forward(&model.inner.forward(x)).map::<cube>().mean().cos(), 2)
}

#[test]
fn a_model_inside_a_model() {
    let rng = &mut Rng::new(0);
    let (model, x) = (Wrapped::init(rng), Tensor::randn_with(Batch(4), rng).unwrap());
    loss::gradcheck(&model, &x).unwrap();
    assert!(loss::grad(&model, &x).inner.hidden.weight.abs().sum().item() > 0.0);
}
