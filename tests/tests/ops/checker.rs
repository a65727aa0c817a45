//! One line checks an op's derivatives. Only the op itself is compiled for each line; the rest works at rank 6.

use shapegrad::prelude::*;
use shapegrad::{differentiable, gradcheck};

/// Defines a test of an op's reverse, forward and second derivatives against central differences. The body
/// is a `#[differentiable]` function, so its derived code is checked too, and compared with the tape.
///
/// ```ignore
/// check_op!(matmul, |a: [3, 5], b: [5, 7]| -> [3, 7] { a.matmul(b) });
/// check_op!(pow, |a: [3, 5] positive, b: [5]| -> [3, 5] { a.pow(b) });
/// ```
///
/// Inputs are seeded f64 tensors, passed by reference. A function of [`domain`] after a shape sets their range.
/// Make indices, labels and masks in the body.
macro_rules! check_op {
    ($name:ident, |$($input:ident: [$($axis:tt)*] $($domain:ident)?),+ $(,)?| -> [$($result:tt)*] { $($body:tt)* }) => {
        #[test]
        fn $name() {
            #[shapegrad::differentiable(wrt($($input),+))]
            fn op(
                $($input: &shapegrad::Tensor<shapegrad::shape![$($axis)*], f64>),+
            ) -> shapegrad::Tensor<shapegrad::shape![$($result)*], f64> {
                $($body)*
            }
            let mut rng = shapegrad::Rng::new(1);
            $(let $input = $crate::checker::sample(&mut rng, check_op!(@domain $($domain)?));)+
            let erased = |inputs: &[$crate::checker::Erased]| {
                let mut inputs = inputs.iter();
                $(let $input = inputs.next().unwrap().reshape();)+
                $crate::checker::erase(&op($(&$input),+))
            };
            $crate::checker::check(&erased, vec![$($crate::checker::erase(&$input)),+]).unwrap();
            op::gradcheck($(&$input),+).unwrap();
        }
    };
    (@domain) => { $crate::checker::domain::any };
    (@domain $domain:ident) => { $crate::checker::domain::$domain };
}

/// Each function maps a standard normal draw into a range.
pub mod domain {
    pub fn any(draw: f64) -> f64 {
        draw
    }

    /// From 0.25 up.
    pub fn positive(draw: f64) -> f64 {
        0.25 + draw.abs()
    }

    /// From 1.25 up.
    pub fn above_one(draw: f64) -> f64 {
        1.0 + positive(draw)
    }

    /// At least 0.25 from 0, on either side.
    pub fn nonzero(draw: f64) -> f64 {
        positive(draw).copysign(draw)
    }

    /// From -0.9 to 0.9.
    pub fn small(draw: f64) -> f64 {
        0.9 * draw.tanh()
    }

    /// From 0.05 to 0.95.
    pub fn probability(draw: f64) -> f64 {
        (1.0 + small(draw)) / 2.0
    }
}

/// Any tensor, behind leading axes of size 1.
pub type Erased = Tensor<(Dyn, Dyn, Dyn, Dyn, Dyn, Dyn), f64>;

pub fn sample<S: Shape>(rng: &mut Rng, domain: fn(f64) -> f64) -> Tensor<S, f64> {
    let draws = Tensor::<S, f64>::randn_with((), rng).unwrap().to_vec();
    Tensor::from_vec_with((), draws.into_iter().map(domain).collect()).unwrap()
}

pub fn erase<S: Shape>(tensor: &Tensor<S, f64>) -> Erased {
    tensor.reshape_with(padded(tensor.sizes().as_ref()))
}

fn padded(sizes: &[usize]) -> (Dyn, Dyn, Dyn, Dyn, Dyn, Dyn) {
    let mut all = [Dyn(1); 6];
    all[6 - sizes.len()..].iter_mut().zip(sizes).for_each(|(axis, &size)| *axis = Dyn(size));
    all.into()
}

fn reversed(x: &Erased) -> Erased {
    x.permute::<5, 4, 3, 2, 1, 0>()
}

/// The same values in column-major order, at an offset, with a NaN between every two.
fn strided(x: &Erased) -> Erased {
    let columns = reversed(x);
    let spaced = columns.to_vec().into_iter().map(|value| [f64::NAN, value]).collect::<Vec<_>>().concat();
    let pairs = Tensor::<shape![Dyn, 2], f64>::from_vec(spaced).unwrap();
    reversed(&pairs.select::<1>(1).reshape_with(padded(&columns.sizes())))
}

pub fn check(op: &dyn Fn(&[Erased]) -> Erased, inputs: Vec<Erased>) -> Result<(), String> {
    let run = |how: &str, op: &dyn Fn(&[Erased]) -> Erased, inputs: &Vec<Erased>| {
        gradcheck(|inputs: &Vec<Erased>| op(inputs), inputs).map_err(|error| format!("{how}: {error}"))
    };
    run("on contiguous inputs", op, &inputs)?;
    let views: Vec<_> = inputs.iter().map(strided).collect();
    shapegrad_tests::assert_close(&op(&views).to_vec(), &op(&inputs).to_vec(), 1e-12);
    // The transposes of these two hand the op a cotangent that is a view as well.
    run("on strided views", &|inputs| reversed(&op(inputs)), &views)?;
    run("under a sum", &|inputs| erase(&op(inputs).sum()), &inputs)
}

#[test]
fn a_view_keeps_its_strides_on_the_way_to_the_op() {
    let x = Tensor::<shape![3, 5], f64>::arange();
    let view = strided(&erase(&x)).reshape::<shape![3, 5]>();
    assert_eq!(view, x);
    assert!(matches!(view.values(), std::borrow::Cow::Owned(_)));
}

type Vector = Tensor<shape![3], f64>;

#[differentiable(rule = square_rule)]
fn square(x: &Vector, #[constant] _slip: fn(&Vector) -> Vector) -> Vector {
    x.square()
}

fn square_rule(x: &Vector, slip: fn(&Vector) -> Vector, _: &Vector, cotangent: Vector) -> Vector {
    slip(x) * cotangent * 2.0
}

#[test]
fn a_wrong_rule_is_rejected() {
    let x = Tensor::new([0.5, -1.0, 2.0]);
    let outcome = |slip| check(&|inputs| erase(&square(&inputs[0].reshape(), slip)), vec![erase(&x)]);
    outcome(Vector::clone).unwrap();

    assert!(outcome(|x| x * 1.001).unwrap_err().contains("central differences"));
    // This one is right to first order.
    assert!(outcome(Vector::detach).unwrap_err().contains("second order"));
}

#[differentiable(rule = forgets_the_two)]
fn wrong_square(x: &Vector) -> Vector {
    x.square()
}

fn forgets_the_two(x: &Vector, _: &Vector, cotangent: Vector) -> Vector {
    x * cotangent
}

#[test]
fn a_wrong_rule_is_rejected_in_derived_code() {
    let error = wrong_square::gradcheck(&Tensor::new([0.5, -1.0, 2.0])).unwrap_err().to_string();
    assert!(error.contains("central differences"), "{error}");
}
