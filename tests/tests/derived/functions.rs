//! Calls: generic, across modules, through traits, and functions as arguments.

use shapegrad::annotated;
use shapegrad::prelude::*;

mod physics {
    use shapegrad::prelude::*;

    #[differentiable]
    pub fn pendulum<R: Real>(state: &[R; 2], gravity: R) -> [R; 2] {
        [state[1], -gravity * state[0].sin()]
    }

    #[differentiable]
    pub fn spring(state: &[f64; 2], stiffness: f64) -> [f64; 2] {
        [state[1], -stiffness * state[0]]
    }
}
use physics::spring as renamed;

#[differentiable]
fn shifted<const N: usize>(y: &[f64; N], k: &[f64; N], h: f64) -> [f64; N] {
    std::array::from_fn(|i| y[i] + h * k[i])
}

#[differentiable]
fn rk4_step<F, const N: usize>(f: &F, y: [f64; N], p: f64, h: f64) -> [f64; N]
where
    F: Fn(&[f64; N], f64) -> [f64; N],
{
    let k1 = f(&y, p);
    let k2 = f(&shifted(&y, &k1, h / 2.0), p);
    let k3 = f(&shifted(&y, &k2, h / 2.0), p);
    let k4 = f(&shifted::<N>(&y, &k3, h), p);
    std::array::from_fn(|i| y[i] + h / 6.0 * (k1[i] + 2.0 * k2[i] + 2.0 * k3[i] + k4[i]))
}

#[differentiable(wrt(p))]
fn rk4<const N: usize>(f: impl Fn(&[f64; N], f64) -> [f64; N], mut y: [f64; N], p: f64, steps: usize) -> f64 {
    assert!(f(&[0.0; N], 0.0)[0] == 0.0, "the origin is at rest");
    for _ in 0..steps {
        y = rk4_step(&f, y, p, 1.0 / steps as f64);
    }
    y[0]
}

#[differentiable]
fn both(p: f64) -> f64 {
    rk4(physics::pendulum, [1.0, 0.0], p, 20) * rk4(renamed, [p, 0.0], 2.0, 20)
}

#[test]
fn an_annotated_function_as_an_argument() {
    both::gradcheck(3.0).unwrap();
    // The position after time 1 is cos(sqrt(p)).
    let found = rk4::grad(annotated!(renamed), [1.0, 0.0], 4.0, 200);
    assert!((found + 2.0_f64.sin() / 4.0).abs() < 1e-9);
}

#[differentiable]
trait Potential: Differentiable {
    fn energy(&self, x: f64) -> f64;

    fn doubled(&self, x: f64) -> f64 {
        2.0 * self.energy(x)
    }

    #[constant]
    fn describe(&self) -> Vec<&'static str> {
        vec!["a potential"]
    }
}

#[derive(Clone, Differentiable)]
struct Well(f64);

#[derive(Clone, Differentiable)]
struct Pair<A, B> {
    first: A,
    second: B,
}

#[differentiable]
impl Potential for Well {
    fn energy(&self, x: f64) -> f64 {
        self.0 * x * x
    }
}

#[differentiable]
impl<A: Potential + 'static, B: Potential + 'static> Potential for Pair<A, B> {
    fn energy(&self, x: f64) -> f64 {
        self.first.energy(x) * B::doubled(&self.second, x)
    }

    fn doubled(&self, x: f64) -> f64 {
        self.energy(x).powi(2)
    }
}

#[differentiable]
fn action<P: Potential>(potential: &P, x: f64) -> f64 {
    potential.doubled(x) + Potential::energy(potential, 0.5)
}

#[test]
fn traits_defaults_and_generic_structs() {
    let pair = Pair { first: Well(1.5), second: Pair { first: Well(0.5), second: Well(-0.7) } };
    action::gradcheck(&pair, 0.8).unwrap();
    assert_eq!(action::grad(&Well(1.0), 3.0).0, 18.25);
    assert_eq!(pair.describe().len(), 1);
}

/// Generated code must not lean on names that a user can take.
#[allow(dead_code, non_camel_case_types)]
mod crowded {
    struct Vec;
    struct Option;
    struct Result;
    struct Box;
    struct Some;
    struct None;
    struct R;
    trait Clone {}
    mod core {}
    mod std {}

    #[derive(shapegrad::Differentiable)]
    pub struct Holder {
        pub with: f64,
        pub other: f64,
    }

    #[shapegrad::differentiable]
    pub fn crowded(argument0: &Holder, wanted: f64, record: usize) -> f64 {
        let (mut value, mut result, gate) = (argument0.with, wanted, argument0.other);
        for pass in 0..record {
            if pass % 2 == 0 {
                value *= gate;
            }
            result += value;
        }
        result
    }
}

#[test]
fn generated_code_survives_the_users_names() {
    let gradient = crowded::crowded::grad(&crowded::Holder { with: 2.0, other: 3.0 }, 1.0, 3);
    assert_eq!((gradient.with, gradient.other), (15.0, 16.0));
}

macro_rules! doubling_tree {
    ($last:ident) => {};
    ($callee:ident $caller:ident $($rest:ident)*) => {
        #[differentiable]
        fn $caller(x: f64) -> f64 {
            $callee($callee(x))
        }
        doubling_tree!($caller $($rest)*);
    };
}

#[differentiable]
fn d0(x: f64) -> f64 {
    x + 1e-7 * x.sin()
}
doubling_tree!(d0 d1 d2 d3 d4 d5 d6 d7 d8 d9 d10 d11 d12 d13 d14 d15 d16 d17 d18 d19 d20);

#[test]
fn a_deep_call_tree_fits_a_small_stack() {
    let thread = std::thread::Builder::new().stack_size(1 << 20).spawn(|| d20::value_and_grad(1.0));
    let (value, gradient) = thread.unwrap().join().unwrap();
    // For the flow of x' = sin(x), the gradient is the ratio of the speeds.
    assert!((gradient - value.sin() / 1.0_f64.sin()).abs() < 1e-7);
}
