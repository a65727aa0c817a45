//! Forward mode, Jacobians, second order and nesting, for annotated functions and for closures.

use shapegrad::prelude::*;
use shapegrad::{Dual, grad, hessian, hvp, jacobian, jvp, on_tape, value_and_grad, vjp};
use shapegrad_tests::{assert_close, panic_message};

type Vector = Tensor<shape![2], f64>;

#[differentiable]
fn polar(point: [f64; 2]) -> [f64; 3] {
    [point[0] * point[1].cos(), point[0] * point[1].sin(), point[0]]
}

#[test]
fn first_order_on_floats() {
    assert_eq!(polar::jacobian([2.0, 0.0]), [[1.0, 0.0], [0.0, 2.0], [1.0, 0.0]]);
    assert_eq!(polar::jvp([2.0, 0.0], &[1.0, 3.0]), ([2.0, 0.0, 2.0], [1.0, 6.0, 1.0]));
    let (_, pullback) = polar::vjp([2.0, 0.0]);
    assert_eq!((pullback(&[1.0, 1.0, 1.0]), pullback(&[0.0, 2.0, 0.0])), ([2.0, 2.0], [0.0, 4.0]));
}

#[differentiable]
fn rosenbrock<R: Real>(x: &[R], steepness: R) -> R {
    (1..x.len()).map(|i| steepness * (x[i] - x[i - 1] * x[i - 1]).powi(2) + (R::of(1.0) - x[i - 1]).powi(2)).sum()
}

#[differentiable(wrt(a, b))]
fn product<R: Real>(a: R, b: R) -> R {
    a * a * b
}

#[test]
fn second_order_on_generic_scalars() {
    assert_eq!(rosenbrock::hessian(&[1.0, 1.0], 100.0), [[802.0, -400.0], [-400.0, 200.0]]);
    assert_eq!(rosenbrock::hvp(&[1.0_f32, 1.0], 100.0, &vec![1.0, 2.0]), [2.0, 0.0]);
    assert_eq!(product::hessian(3.0, 5.0), ((10.0, 6.0), (6.0, 0.0)));
    let third = product::hessian(Dual::new(3.0, 0.0), Dual::new(5.0, 1.0));
    assert_eq!((third.0.0.value, third.0.0.tangent, third.1.0.value), (10.0, 2.0, 6.0));
    assert!(panic_message(|| rosenbrock::jvp(&[1.0, 1.0], 1.0, &vec![1.0])).contains("lengths must be the same"));
}

#[differentiable]
fn quartic(x: &Vector, matrix: &Tensor<shape![3, 2], f64>) -> Scalar<f64> {
    matrix.matmul(x).powi(4).sum()
}

#[differentiable]
fn image(x: &Vector, matrix: &Tensor<shape![3, 2], f64>) -> Tensor<shape![3], f64> {
    matrix.matmul(x) * 2.0
}

#[test]
fn every_mode_on_tensors_agrees_between_derived_code_and_closures() {
    let (x, v) = (Tensor::new([1.0, 2.0]), Tensor::new([0.5, -1.0]));
    let matrix = Tensor::new([[1.0, 0.0], [0.0, 1.0], [1.0, 1.0]]);
    let second: Tensor<shape![2, 2], f64> = quartic::hessian(&x, &matrix);
    assert_eq!(second.to_array(), [[120.0, 108.0], [108.0, 156.0]]);
    assert_eq!(second, hessian(|x| quartic(x, &matrix), &x));
    assert_eq!(quartic::hvp(&x, &matrix, &v), second.matmul(&v));
    assert_eq!(hvp(|x| quartic(x, &matrix), &x, &v), second.matmul(&v));
    assert_eq!(quartic::value_and_grad(&x, &matrix), value_and_grad(|x| quartic(x, &matrix), &x));
    assert_eq!(image::jvp(&x, &matrix, &v), jvp(|x| image(x, &matrix), &x, &v));
    assert_eq!(image::jacobian(&x, &matrix), &matrix * 2.0);
    let (by_x, by_matrix): (_, Tensor<shape![3, 3, 2], f64>) = jacobian(|(x, matrix)| image(x, matrix), (&x, &matrix));
    assert_eq!((by_x, by_matrix.at([1, 1, 1]), by_matrix.at([1, 0, 1])), (&matrix * 2.0, 4.0, 0.0));
    let (_, pullback) = vjp(|x| image(x, &matrix), &x);
    for cotangent in [Tensor::new([1.0, 0.0, 2.0]), Tensor::new([0.0, 3.0, 0.0])] {
        assert_eq!(pullback(&cotangent), image::vjp(&x, &matrix).1(&cotangent));
    }
}

#[test]
fn nested_levels_do_not_mistake_each_others_perturbations() {
    let (one, two) = (Tensor::new(1.0_f64), Tensor::new(2.0_f64));
    // d/dx (x * d/dy (x + y)) is 1; confusing the levels gives 2.
    assert_eq!(grad(|x| x * grad(|y| x + y, &one), &one).item(), 1.0);
    assert_eq!(jvp(|x| x * jvp(|y| x + y, &one, &one).1, &one, &one).1.item(), 1.0);
    assert_eq!(grad(|x| x * jvp(|y| x * y, x, &one).1, &two).item(), 4.0);
    let fourth = grad(|x| jvp(|x| grad(|x| grad(|x| x.powi(5), x), x), x, &one).1, &two);
    assert_eq!(fourth.item(), 240.0);
    assert_eq!(no_grad(|| grad(|x| x * x, &two)).item(), 4.0);
    assert_eq!(grad(|x| x * no_grad(|| x * x), &two).item(), 4.0);
}

#[differentiable]
fn critic(x: &Vector, w: &Vector) -> Scalar<f64> {
    (x * w).tanh().sum()
}

#[differentiable]
fn penalty(w: &Vector, x: &Vector) -> Scalar<f64> {
    on_tape(|(x, w)| critic::grad(x, w), (x, w)).square().sum()
}

#[differentiable]
fn penalty_of_penalty(x: &Vector, w: &Vector) -> Scalar<f64> {
    on_tape(|(x, w)| penalty::grad(w, x), (x, w)).sin().sum()
}

#[test]
fn a_gradient_inside_a_loss() {
    let (x, w) = (Tensor::new([0.3, -0.8]), Tensor::new([1.2, 0.5]));
    penalty::gradcheck(&w, &x).unwrap();
    penalty_of_penalty::gradcheck(&x, &w).unwrap();
    let tracked = w.requires_grad();
    critic::grad(&x, &tracked).square().sum().backward();
    assert_close(&tracked.grad().unwrap().to_vec(), &penalty::grad(&w, &x).to_vec(), 1e-14);
}

#[test]
fn the_tape_refuses_what_a_training_gradient_left_off_it() {
    #[differentiable]
    fn loss(w: &Param<shape![2], f64>) -> Scalar<f64> {
        w.square().sum()
    }
    let w = Param::new(Tensor::new([1.0, 2.0]));
    let (value, gradient) = loss::value_and_grad(&w);
    assert!(!value.is_tracked() && !gradient.is_tracked());
    for result in [value, gradient.sum()] {
        assert!(panic_message(|| (&result + w.sum()).backward()).contains("`detach` that result"));
        (result.detach() + w.sum()).backward();
    }
    grad(loss, &w).square().sum().backward();
    assert_eq!(w.grad().unwrap().to_array(), [10.0, 18.0]);
}
