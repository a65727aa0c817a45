//! L-BFGS on floats, tensors and models.

use crate::module::{Twins, tied};
use shapegrad::optim::{Lbfgs, Sgd, Stop};
use shapegrad::prelude::*;
use shapegrad::value_and_grad;
use shapegrad_tests::assert_close;

fn rosenbrock(&[x, y]: &[f64; 2]) -> (f64, [f64; 2]) {
    let valley = y - x * x;
    ((1.0 - x).powi(2) + 100.0 * valley * valley, [2.0 * (x - 1.0) - 400.0 * x * valley, 200.0 * valley])
}

#[test]
fn it_crosses_rosenbrocks_valley_in_few_evaluations() {
    let found = Lbfgs::new().minimize(&[-1.2, 1.0], rosenbrock).unwrap();
    assert_close(&found.value, &[1.0, 1.0], 1e-7);
    assert!(found.stop == Stop::SmallGradient && found.evaluations < 70, "{found:?}");
    assert!(found.losses.is_sorted_by(|earlier, later| later < earlier));
    let cut = Lbfgs::new().max_iterations(3).minimize(&[-1.2, 1.0], rosenbrock).unwrap();
    assert_eq!((cut.stop, &cut.losses[..], cut.loss), (Stop::Iterations, &found.losses[..4], rosenbrock(&cut.value).0));
}

#[test]
fn it_backs_away_from_where_the_loss_is_not_finite() {
    let barrier = |&x: &f64| (100.0 * x - x.ln(), 100.0 - 1.0 / x);
    assert_close(&[Lbfgs::new().minimize(&0.5, barrier).unwrap().value], &[0.01], 1e-8);
    assert_eq!(
        Lbfgs::new().minimize(&-1.0, barrier).unwrap_err().to_string(),
        "minimize: the loss is NaN at the start"
    );
}

#[test]
fn a_wrong_gradient_is_not_called_convergence() {
    let found = Lbfgs::new().minimize(&1.0, |&x: &f64| (x * x, -x)).unwrap();
    assert_eq!((found.stop, found.value), (Stop::NoProgress, 1.0));
    let error = Lbfgs::new().minimize(&vec![1.0_f64; 2], |_| (0.0, vec![1.0])).unwrap_err();
    assert!(error.to_string().contains("has 2 tensors and floats, but its gradient has 1"));
}

#[test]
fn it_keeps_ties_frozen_parameters_and_identities() {
    let mut start = (tied([0.0; 2]), Param::new(Tensor::new(4.0_f32)));
    start.1.freeze();
    let loss = |(twins, goal): &(Twins, Param<()>)| ((&twins.left - goal).square() + twins.right.square()).sum();
    let (mut twins, goal) = Lbfgs::new().minimize(&start, |model| value_and_grad(loss, model)).unwrap().value;
    assert_close(&[twins.left.at([0]), twins.right.at([1]), goal.item()], &[2.0, 2.0, 4.0], 1e-5);
    assert!(twins.left.is_tied_to(&start.0.left));

    (&twins.left + &twins.right).sum().backward();
    let gradient = twins.take_grads();
    Sgd::new(1.0).step(&mut twins, &gradient);
    assert_close(&[twins.left.at([0]), twins.right.at([0])], &[0.0, 0.0], 1e-5);
}
