//! Axes of length zero, through every family of ops, forward and backward.

use crate::families::{Input, OPS, Op, VAST, is_about_size, repeated};
use shapegrad::Attend;
use shapegrad::jvp;
use shapegrad::optim::{RmsProp, Sgd};
use shapegrad::prelude::*;
use shapegrad_tests::attempt;

/// Every way to give four axes these sizes, of which one or more are 0.
fn empty_shapes(choices: &[usize]) -> impl Iterator<Item = [usize; 4]> {
    let count = choices.len();
    let shape = move |number: usize| [0, 1, 2, 3].map(|axis| choices[number / count.pow(axis) % count]);
    (0..count.pow(4)).map(shape).filter(|sizes| sizes.contains(&0))
}

/// Leaves a wrong value in the small buffers that the next ops will be given.
fn spoil_idle_memory() {
    drop([1, 1, 1, 1, 20, 20, 40, 40].map(|len| Tensor::<(Dyn,)>::full_with(Dyn(len), -123.0)));
}

fn check(op: &Op, sizes: [usize; 4]) {
    let (x, w) = (repeated(1.0, sizes).requires_grad(), Tensor::new(1.0_f32).requires_grad());
    let y = (op.run)(&x, &w);
    let is_expected = |value: &f32| *value == op.of_nothing || (value.is_nan() && op.of_nothing.is_nan());
    assert!(y.to_vec().iter().all(is_expected), "the result is {y}");
    (y.sum() + &w * 0.0).backward();
    assert!(x.grad().is_none_or(|gradient| gradient.sizes() == sizes));
    // Only a bias can reach the result, with a slope of 1 for each element.
    let slope = if matches!(op.name, "linear" | "conv" | "conv_transpose") { y.numel() as f32 } else { 0.0 };
    assert_eq!(w.grad().unwrap().item(), slope, "in reverse mode");
    let along = (x.detach(), Tensor::new(1.0));
    let (_, tangent) = jvp(|(x, w): (&Input, &Scalar)| (op.run)(x, w), (&along.0, &along.1), &along);
    assert!(op.of_nothing.is_nan() || tangent.sum().item() == slope, "the tangent is {tangent}");
}

/// Tries each op on each shape. An op may refuse as it says that it may, or with a message that `is_allowed`.
fn check_all(shapes: &[[usize; 4]], is_allowed: fn(&str) -> bool) {
    let mut faults = Vec::new();
    for op in OPS {
        for &sizes in shapes {
            spoil_idle_memory();
            let Err(message) = attempt(|| check(op, sizes)) else { continue };
            if !is_allowed(&message) && !op.refusal.is_some_and(|words| message.contains(words)) {
                faults.push(format!("{} of {sizes:?}: {message}", op.name));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn every_op_takes_every_choice_of_empty_axes() {
    check_all(&Vec::from_iter(empty_shapes(&[0, 2])), |_| false);
}

/// An op may need a table as long as the vast axis, or have a vast result. None may walk that axis, or abort.
#[test]
fn a_vast_axis_beside_an_empty_one_costs_no_time() {
    let has_one = |sizes: &[usize; 4], wanted| sizes.iter().filter(|&&size| size == wanted).count() == 1;
    let shapes = empty_shapes(&[0, 2, VAST]).filter(|sizes| has_one(sizes, VAST) && has_one(sizes, 0));
    check_all(&Vec::from_iter(shapes.chain([[VAST, 2, 0, 0]])), is_about_size);
}

#[test]
fn vast_stacks_of_nothing_are_attended_to_and_factored() {
    let x = repeated(1.0, [VAST, 2, 0, 0]);
    for y in [x.attention(&x, &x, Attend::ALL), x.cholesky(), x.inverse(), x.solve(&x)] {
        assert_eq!(y.sizes(), x.sizes());
    }
}

#[test]
fn slicing_and_reshaping_nothing_never_overflows_its_offset() {
    let mut x = Tensor::<(Dyn, Dyn)>::zeros_with((Dyn(0), Dyn(1 << 62))).unwrap();
    for _ in 0..8 {
        x = x.narrow_with::<1, _>((1 << 62) - 1, Dyn(1)).reshape_with((Dyn(0), Dyn(1 << 62)));
    }
    assert_eq!((x.sizes(), x.to_vec()), ([0, 1 << 62], vec![]));
}

#[test]
fn an_empty_parameter_is_stepped() {
    let mut param = Param::new(repeated(1.0, [3, 0, VAST, 1]));
    let gradient = param.clone();
    Adam::new(0.1).step(&mut param, &gradient);
    Sgd::new(0.1).momentum(0.9).step(&mut param, &gradient);
    RmsProp::new(0.1).step(&mut param, &gradient);
    assert_eq!(param.sizes(), [3, 0, VAST, 1]);
}
