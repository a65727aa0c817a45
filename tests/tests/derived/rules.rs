//! Users' rules, the tape wrapper and checkpoints.

use shapegrad::prelude::*;
use shapegrad::{checkpoint, grad, gradcheck, on_tape};
use shapegrad_tests::panic_message;

type Vector = Tensor<shape![3], f64>;

/// The root of `y^3 + y = x`, by a search that has no useful derivative.
#[differentiable(rule = root_rule)]
fn root(x: f64, iterations: usize) -> f64 {
    let mut bounds = [-10.0, 10.0];
    for _ in 0..iterations {
        let middle: f64 = (bounds[0] + bounds[1]) / 2.0;
        bounds[usize::from(middle.powi(3) + middle > x)] = middle;
    }
    bounds[0]
}

fn root_rule(_: f64, _: usize, y: &f64, cotangent: f64) -> f64 {
    cotangent / (3.0 * y * y + 1.0)
}

#[differentiable]
fn through_root(x: f64) -> f64 {
    root(x * x, 80).sin()
}

#[test]
fn a_rule_for_a_scalar_function() {
    through_root::gradcheck(1.3).unwrap();
    assert!((root::grad(2.0, 80) - 0.25).abs() < 1e-14);
}

#[differentiable(rule = exponentials_rule)]
fn exponentials(x: &Vector, scale: &Vector, #[constant] shift: f64) -> (Vector, Vector) {
    let values: Vec<f64> = x.to_vec().iter().map(|x| (x + shift).exp()).collect();
    let plain = Tensor::from_vec(values).unwrap();
    (&plain * scale, plain)
}

fn exponentials_rule(
    _: &Vector,
    _: &Vector,
    _: f64,
    (scaled, plain): &(Vector, Vector),
    (a, b): (Vector, Vector),
) -> (Vector, Vector) {
    (&a * scaled + b * plain, a * plain)
}

#[differentiable]
fn through_exponentials(x: &Vector, scale: &Vector) -> Vector {
    let (scaled, plain) = exponentials(&x.sin(), scale, 0.5);
    scaled * plain.cos()
}

#[differentiable(rule = straight_through_rule)]
fn straight_through<S: Shape>(x: &Tensor<S>) -> Tensor<S> {
    x.round()
}

fn straight_through_rule<S: Shape>(_: &Tensor<S>, _: &Tensor<S>, cotangent: Tensor<S>) -> Tensor<S> {
    cotangent
}

#[test]
fn one_rule_serves_the_tape_derived_code_and_second_order() {
    let (x, scale) = (Tensor::new([0.1, -0.7, 1.2]), Tensor::new([2.0, 0.5, -1.0]));
    through_exponentials::gradcheck(&x, &scale).unwrap();
    gradcheck(|(x, scale)| through_exponentials(x, scale), (&x, &scale)).unwrap();

    let x = Tensor::new([0.4_f32, 1.6]).requires_grad();
    let y = straight_through(&x);
    assert!(format!("{y:?}").contains("straight_through"));
    (y * 3.0).sum().backward();
    assert_eq!(x.grad().unwrap().to_array(), [3.0, 3.0]);
}

#[differentiable(rule = wrong_rule)]
fn wrong(x: &Vector) -> Vector {
    x.square()
}

fn wrong_rule(x: &Vector, _: &Vector, cotangent: Vector) -> Vector {
    cotangent * x * 2.0001
}

#[test]
fn the_checker_rejects_a_wrong_rule_and_single_precision() {
    let x = Tensor::new([0.1, -0.7, 1.2]);
    assert!(gradcheck(wrong, &x).unwrap_err().to_string().contains("central differences"));
    assert!(wrong::gradcheck(&x).unwrap_err().to_string().contains("derived code"));
    assert!(gradcheck(|x| x.exp(), &x.cast::<f32>()).unwrap_err().to_string().contains("needs f64"));
}

#[differentiable(tape)]
fn tower(x: &Vector, weights: &[Vector], height: usize) -> Vector {
    if height == 0 { x.clone() } else { (tower(x, weights, height - 1) * &weights[height - 1]).tanh() }
}

#[differentiable]
fn through_the_tape(x: &Vector, weights: &[Vector]) -> Scalar<f64> {
    let activations: [&dyn Fn(&Vector) -> Vector; 2] = [&Vector::sin, &Vector::exp];
    let top = tower(x, weights, 2);
    on_tape(|top| activations.iter().fold(top.clone(), |x, activation| activation(&x)), &top).sum()
}

#[test]
fn recursion_and_dynamic_calls_go_through_the_tape() {
    let rng = &mut Rng::new(1);
    through_the_tape::gradcheck(&Tensor::randn(rng), &[Tensor::randn(rng), Tensor::randn(rng)]).unwrap();
}

#[differentiable]
fn recomputed(x: &Vector, w: &Vector) -> Vector {
    let inner = checkpoint(|(x, w)| checkpoint(|x| x.sin().exp(), x) * w, (x, w));
    checkpoint(|(x, w)| (x * w).tanh(), (&inner, w))
}

#[test]
fn a_checkpoint_changes_no_derivative() {
    let (x, w) = (Tensor::new([0.1, -0.7, 1.2]), Tensor::new([2.0, 0.5, -1.0]));
    assert_eq!(recomputed(&x, &w), (x.sin().exp() * &w * &w).tanh());
    recomputed::gradcheck(&x, &w).unwrap();
    gradcheck(|(x, w)| recomputed(x, w), (&x, &w)).unwrap();
}

#[test]
fn a_checkpoint_refuses_a_captured_tracked_tensor() {
    let (x, w) = (Tensor::new([0.1, -0.7, 1.2]), Tensor::new([2.0_f64, 0.5, -1.0]).requires_grad());
    let message = panic_message(|| grad(|x| checkpoint(move |x| (x * &w).sum(), x), &x));
    assert!(message.contains("not among its arguments"));
}
