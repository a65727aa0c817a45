//! A panic in the middle of a derivative. Once it is caught, the thread must work as if nothing had happened.

use shapegrad::nn::{Buffer, Dropout};
use shapegrad::prelude::*;
use shapegrad::{checkpoint, detect_nan, grad, gradcheck, hessian, hvp, jacobian, jvp, on_tape, vjp};
use shapegrad_tests::panic_message;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

type Pair = Tensor<shape![2], f64>;

const PLANTED: &str = "a planted fault";

fn pair() -> Pair {
    Tensor::new([1.0, 2.0])
}

fn fail<T>() -> T {
    panic!("{PLANTED}")
}

/// Squares, with a rule that panics if it is told to.
#[differentiable(rule = slope)]
fn squared(x: &Pair, fails: bool) -> Pair {
    let _ = fails;
    x.square()
}

fn slope(x: &Pair, fails: bool, _: &Pair, cotangent: Pair) -> Pair {
    if fails { fail() } else { x * cotangent * 2.0 }
}

#[differentiable(rule = unreached)]
fn broken(x: &Pair) -> Pair {
    x * fail::<f64>()
}

fn unreached(_: &Pair, _: &Pair, cotangent: Pair) -> Pair {
    cotangent
}

#[differentiable]
fn total(x: &Pair, fails: bool) -> Scalar<f64> {
    squared(&(x * 3.0), fails).sum()
}

/// Its gradient turns the tape off while it runs.
#[differentiable]
fn training_loss(weight: &Param<shape![2], f64>, fails_forward: bool, fails_backward: bool) -> Scalar<f64> {
    let scaled = weight * 3.0;
    assert!(!fails_forward, "{PLANTED}");
    squared(&scaled, fails_backward).sum()
}

/// Checks each thing that a thread remembers.
#[track_caller]
fn assert_all_is_well() {
    let x = pair().requires_grad();
    total(&x, false).backward();
    assert_eq!(x.grad().unwrap().to_array(), [18.0, 36.0], "the tape is on");
    assert_eq!(total::grad(&pair(), false).to_array(), [18.0, 36.0]);
    assert_eq!(total::hessian(&pair(), false).to_array(), [[18.0, 0.0], [0.0, 18.0]]);
    assert_eq!(jvp(|x| total(x, false), &pair(), &pair()).1.item(), 90.0);

    assert!((-pair()).sqrt().at([0]).is_nan(), "nothing looks for NaN");
    let message = panic_message(|| detect_nan(|| (-pair()).sqrt()));
    assert!(message.starts_with("`sqrt`"), "an op goes by its own name: {message}");

    let buffer = Buffer::new(pair());
    buffer.set(&Pair::zeros());
    assert_eq!(buffer.get(), Pair::zeros(), "nothing is being replayed");
    let (dropout, x) = (Dropout::new(0.5, &mut Rng::new(0)), Tensor::<shape![32]>::ones().requires_grad());
    let y = checkpoint(|(dropout, x)| dropout.forward(x), (&dropout, &x));
    y.sum().backward();
    assert_eq!(x.grad().unwrap(), y, "a replay draws the same mask");
}

/// Each way to run a function of a tensor, and to differentiate it.
const DRIVERS: [fn(fn(&Pair) -> Scalar<f64>); 13] = [
    |f| f(&pair().requires_grad()).backward(),
    |f| f(&pair().requires_grad()).backward_retained(),
    |f| detect_nan(|| f(&pair().requires_grad()).backward()),
    |f| checkpoint(f, &pair().requires_grad()).backward(),
    |f| checkpoint(move |x| checkpoint(f, x), &pair().requires_grad()).backward(),
    |f| drop(no_grad(|| grad(f, &pair()))),
    |f| drop(grad(|x| on_tape(f, x), &pair())),
    |f| drop(vjp(f, &pair()).1(&Tensor::new(1.0))),
    |f| drop(jvp(f, &pair(), &pair())),
    |f| drop(jacobian(f, &pair())),
    |f| drop(hessian(f, &pair())),
    |f| drop(hvp(f, &pair(), &pair())),
    |f| drop(gradcheck(f, &pair())),
];

#[test]
fn a_panic_in_a_function_or_its_rule_leaves_every_mode_working() {
    let functions: [fn(&Pair) -> Scalar<f64>; 4] =
        [|x| x.exp().sum() * fail::<f64>(), |_| no_grad(fail), |x| broken(x).sum(), |x| total(x, true)];
    for (driver, function) in DRIVERS.into_iter().flat_map(|driver| functions.map(|function| (driver, function))) {
        assert_eq!(panic_message(|| driver(function)), PLANTED);
        assert_all_is_well();
    }
}

#[test]
fn a_panic_in_derived_code_leaves_every_mode_working() {
    let calls: [fn(); 6] = [
        || drop(total::grad(&pair(), true)),
        || drop(total::jvp(&pair(), true, &pair())),
        || drop(total::hessian(&pair(), true)),
        || drop(total::gradcheck(&pair(), true)),
        || drop(training_loss::grad(&Param::new(pair()), true, false)),
        || drop(training_loss::grad(&Param::new(pair()), false, true)),
    ];
    for call in calls {
        assert_eq!(panic_message(call), PLANTED);
        assert_all_is_well();
    }
}

#[test]
fn a_panic_inside_an_op_leaves_every_mode_working() {
    let logits = Tensor::<shape![2, 3]>::zeros().requires_grad();
    let message = panic_message(|| logits.cross_entropy(&Tensor::new([0_u32, 7])));
    assert!(message.starts_with("cross_entropy"), "{message}");
    assert_all_is_well();

    // An op that is made of others lends them its name while they run.
    let spoiled = &logits + f64::NAN;
    let message = panic_message(|| detect_nan(|| spoiled.soft_cross_entropy(&logits)));
    assert!(message.starts_with("`soft_cross_entropy`"), "{message}");
    assert_all_is_well();
}

#[test]
fn a_panic_that_is_caught_inside_a_scope_leaves_that_scope_in_force() {
    let x = pair().requires_grad();
    let caught = || DRIVERS.into_iter().for_each(|run| assert_eq!(panic_message(|| run(|_| fail())), PLANTED));
    assert!(!no_grad(|| (caught(), x.exp()).1).is_tracked());
    assert!(panic_message(|| detect_nan(|| (caught(), (-&x).sqrt()))).starts_with("`sqrt`"));
    assert_eq!(grad(|x| (x.square(), caught()).0.sum(), &x).to_array(), [2.0, 4.0]);
}

#[test]
fn a_backward_pass_that_panics_changes_no_gradient() {
    let [early, late] = [pair(), pair()].map(|x| x.requires_grad());
    early.sum().backward();
    // The walk reaches `late` before it meets the rule.
    let loss = squared(&early, true).sum() + late.square().sum();
    assert_eq!(panic_message(|| loss.backward()), PLANTED);
    assert_eq!((early.grad(), late.grad()), (Some(Pair::ones()), None));

    // What it freed cannot give half a gradient later.
    assert!(panic_message(|| loss.backward()).contains("an earlier backward pass freed"));
    assert_eq!((early.grad(), late.grad()), (Some(Pair::ones()), None));
}

#[test]
fn a_kept_graph_can_be_walked_again_after_its_recomputation_panics() {
    let fails = Arc::new(AtomicBool::new(false));
    let switch = fails.clone();
    let (dropout, x) = (Dropout::new(0.5, &mut Rng::new(0)), Tensor::<shape![32]>::ones().requires_grad());
    let y = checkpoint(move |(dropout, x)| (dropout.forward(x), switch.load(Relaxed) && fail()).0, (&dropout, &x));
    let loss = y.sum();
    fails.store(true, Relaxed);
    assert_eq!(panic_message(|| loss.backward_retained()), PLANTED);
    assert_all_is_well();
    fails.store(false, Relaxed);
    loss.backward();
    assert_eq!(x.grad().unwrap(), y);
}

#[test]
fn a_panic_in_dropping_what_a_closure_holds_leaves_later_graphs_to_be_freed() {
    struct Trap;
    impl Drop for Trap {
        fn drop(&mut self) {
            fail()
        }
    }
    let holding = |held: Arc<dyn Send + Sync>| checkpoint(move |x| (x.exp(), &held).0, &pair().requires_grad());
    let (trapped, witness) = (holding(Arc::new(Trap)), Arc::new(()));
    assert_eq!(panic_message(|| drop(trapped)), PLANTED);
    drop(holding(witness.clone()));
    assert_eq!(Arc::strong_count(&witness), 1);
}

#[test]
fn detect_nan_finds_a_sum_of_opposite_infinite_gradients() {
    let x = Pair::zeros().requires_grad();
    x.sum().backward();
    let loss = (x.sqrt() - x.sqrt()).sum();
    let message = panic_message(|| detect_nan(|| loss.backward()));
    assert_eq!(message, "a sum of two infinite derivatives of opposite signs made a NaN");
    assert_eq!(x.grad().unwrap(), Pair::ones());
    assert_all_is_well();

    #[differentiable]
    fn derived(x: &Pair) -> Scalar<f64> {
        (x.sqrt() - x.sqrt()).sum()
    }
    assert_eq!(panic_message(|| detect_nan(|| derived::grad(&Pair::zeros()))), message);
}

#[test]
fn detect_nan_keeps_a_gradient_that_held_a_nan_before() {
    let x = pair().requires_grad();
    x.backward_with(&Tensor::new([f64::NAN, 1.0]));
    let held = x.grad().unwrap();
    detect_nan(|| x.sum().backward());
    assert_eq!((held.at([1]), x.grad().unwrap().at([1])), (1.0, 2.0));
}
