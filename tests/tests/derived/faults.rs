//! Programs on which a source transform easily gives a wrong number. Those that must not compile are in `ui/derived`.

use shapegrad::prelude::*;

struct Counter {
    count: usize,
    k: f64,
}

impl Counter {
    fn pick(&mut self) -> usize {
        self.count += 1;
        self.count - 1
    }

    fn next(&mut self) -> f64 {
        self.k += 1.0;
        self.k
    }
}

#[differentiable]
fn index_with_an_effect(x: f64, counter: &mut Counter) -> f64 {
    let mut a = [1.0, 2.0];
    a[counter.pick()] += x;
    a[0]
}

#[differentiable]
fn operand_with_an_effect(x: f64, counter: &mut Counter) -> f64 {
    counter.k * (x * counter.next())
}

#[differentiable]
fn changing_behind_a_reference(x: f64, counter: &mut Counter) -> f64 {
    let mut total = 0.0;
    for _ in 0..counter.count {
        total += counter.k * x;
        counter.next();
    }
    total
}

#[differentiable]
fn operand_that_assigns(mut y: f64) -> f64 {
    y * {
        y *= 2.0;
        y
    }
}

#[test]
fn places_are_evaluated_once_and_operands_in_order() {
    let counter = |count| Counter { count, k: 1.0 };
    assert_eq!(index_with_an_effect::value_and_grad(3.0, &mut counter(0)), (4.0, 1.0));
    assert_eq!(operand_with_an_effect::value_and_grad(3.0, &mut counter(0)), (6.0, 2.0));
    assert_eq!(changing_behind_a_reference::value_and_grad(3.0, &mut counter(3)), (18.0, 6.0));
    assert_eq!(operand_that_assigns::value_and_grad(3.0), (18.0, 12.0));
}

macro_rules! from_a_macro {
    ($parameter:ident, $factor:expr) => {
        #[differentiable]
        fn grouped(x: f64) -> f64 {
            x * $factor
        }

        #[differentiable]
        fn hygienic($parameter: f64) -> f64 {
            let x = 2.0;
            $parameter * x
        }
    };
}
from_a_macro!(x, 1.0 + 2.0);

#[differentiable(wrt(x, y))]
fn raw_names(x: f64, y: f64) -> f64 {
    let r#z = x * y;
    z * y
}

#[test]
fn names_and_groups_mean_what_they_mean_to_the_compiler() {
    assert_eq!((grouped(3.0), grouped::value_and_grad(3.0)), (9.0, (9.0, 3.0)));
    assert_eq!(hygienic::value_and_grad(3.0), (6.0, 2.0));
    assert_eq!(raw_names::grad(3.0, 2.0), (4.0, 12.0));
}

#[differentiable]
fn zeroth_power(x: f64) -> f64 {
    x.powi(0)
}

#[differentiable]
fn logistic(x: f64) -> f64 {
    1.0 / (1.0 + (-x).exp())
}

#[differentiable]
fn unused_infinite_slopes(x: f64) -> f64 {
    let (root, entropy, ratio) = (x.sqrt(), x * x.ln(), 1.0 / x);
    if x > 0.0 { root + entropy + ratio } else { 2.0 * x }
}

#[differentiable]
fn unused_argument(x: f64, y: f64) -> f64 {
    let _ = x;
    y
}

#[test]
fn a_zero_cotangent_absorbs_an_infinite_slope() {
    assert_eq!(zeroth_power::grad(0.0), 0.0);
    assert_eq!(logistic::grad(-710.0), 0.0);
    assert_eq!(unused_infinite_slopes::grad(0.0), 2.0);
    assert_eq!(unused_infinite_slopes::jvp(0.0, &1.0).1, 2.0);
    assert!(unused_argument::grad(1.0, 2.0).is_sign_positive());
}

#[differentiable]
fn active_only_later(x: f64) -> f64 {
    let (mut a, mut b, mut c) = (1.0, 1.0, 1.0);
    let mut before = 0.0;
    for _ in 0..20 {
        before = c;
        c = 0.5 * b;
        b = 0.5 * a;
        a = x * a;
    }
    before + c
}

#[differentiable]
fn copy_then_write(x: f64) -> f64 {
    let mut y = x * x;
    let borrowed = &y;
    let copy = *borrowed;
    y *= x;
    copy * y
}

#[test]
fn a_variable_is_followed_through_every_write() {
    active_only_later::gradcheck(1.05).unwrap();
    assert_eq!(copy_then_write::grad(2.0), 80.0);
}
