//! Checks derivatives against central differences.
//!
//! Here a value is the list of its tensors and floats, each float as a tensor with no axes.

use super::arguments::{Arguments, Copied, Output};
use crate::adjoint::{Adjoint, Derivative, Inputs, Leaf, Rebuilder};
use crate::device::{Array, DType, Device};
use crate::error::ensure;
use crate::graph::{AnyTensor, Level, Recording, Wanted, no_grad};
use crate::tensor::as_number;
use crate::{Result, Rng};
use std::cell::RefCell;

const STEP: f64 = 1e-6;
/// Of a difference with that step: rounding costs about 1e-10, and curvature less.
const DIFFERENCE_TOLERANCE: f64 = 1e-6;
/// Between two ways to compute one derivative.
const MODE_TOLERANCE: f64 = 1e-9;
/// With more inputs than this, neighbours are moved together.
const MOST_DIRECTIONS: usize = 32;

type Flat = Vec<AnyTensor>;
type Map<'a> = &'a dyn Fn(&[AnyTensor]) -> Flat;

/// Checks a function's derivatives at the given arguments, which are `&x` or a tuple of references, in `f64`.
///
/// Each input is moved in a random direction. Forward mode must match central differences, and reverse mode, with a
/// random cotangent, must match forward mode. Then the gradient itself is checked in the same way, for second order.
/// Differences cannot judge a kink or a tie, so keep the arguments away from those.
///
/// An annotated function has its own `f::gradcheck(..)`, which checks the derived code and compares it with the tape.
///
/// ```
/// # use shapegrad::{gradcheck, prelude::*};
/// let x = Tensor::new([0.5_f64, -1.5]);
/// gradcheck(|x| x.tanh() * x, &x)?;
/// // `detach` hides a part of the slope, which differences still see.
/// assert!(gradcheck(|x| x.tanh() * x.detach(), &x).is_err());
/// # Ok::<(), shapegrad::Error>(())
/// ```
///
/// # Errors
/// Names the mode and the input that disagree, or an argument that is not `f64`.
pub fn gradcheck<A: Arguments, R: Output>(function: impl Fn(A::Lent<'_>) -> R, arguments: A) -> Result<()> {
    let point = flatten(|with| drop(arguments.own(with)));
    let function =
        |inputs: &[AnyTensor]| flat_output(&substitute(inputs, |with| function(A::lend(&arguments.own(with)))));
    check_on_tape(&function, &point, "")?;
    let cotangents = random_like(&function(&point), &mut Rng::new(1), |_| true)?;
    check_on_tape(&|inputs| pull_on_tape(&function, inputs, &cotangents), &point, "second order, ")
}

/// Checks derived code. `plain` and `derived` copy each argument, whose blanks are `blanks`, with the rebuilder.
pub fn check_derived<R: Copied, D: Derivative>(
    blanks: D::In,
    plain: impl Fn(&mut Rebuilder<'_>) -> R,
    derived: impl Fn(&mut Rebuilder<'_>) -> (R, D),
    blank_of: impl Fn(&R) -> D::Out,
) -> Result<()> {
    let point = flatten(|with| drop(plain(with)));
    let function = |inputs: &[AnyTensor]| flat_output(&substitute(inputs, &plain));
    let (value, derivative) = substitute(&point, &derived);
    let (mut output, value) = (blank_of(&value), flat_output(&value));
    compare(&value, &function(&point), MODE_TOLERANCE, "the derived code's value", "the function's own")?;
    let pull = |cotangents: &[AnyTensor]| {
        let mut inputs = blanks.clone();
        derivative.pull(filled(&output, cotangents), inputs.places(), Wanted::ALL);
        emptied(inputs)
    };
    let push = |tangents: &[AnyTensor]| {
        let mut tangent = output.clone();
        tangent.gain(derivative.push(filled(&blanks, tangents).places()));
        emptied(tangent)
    };
    check_modes(&function, &point, &pull, &push, "derived code, ")?;
    let cotangents = random_like(&value, &mut Rng::new(1), |_| true)?;
    let gradients = pull(&cotangents);
    let mut has_floats = false;
    blanks.clone().leaves(&mut |leaf| has_floats |= matches!(leaf, Leaf::Number(_)));
    output.leaves(&mut |leaf| has_floats |= matches!(leaf, Leaf::Number(_)));
    if has_floats {
        return Ok(());
    }
    compare(
        &gradients,
        &pull_on_tape(&function, &point, &cotangents),
        MODE_TOLERANCE,
        "the derived gradient",
        "the tape's",
    )
}

fn check_on_tape(function: Map, point: &[AnyTensor], context: &str) -> Result<()> {
    let push = |tangents: &[AnyTensor]| -> Flat {
        let level = Level::fresh();
        let lift = |(x, tangent): (&AnyTensor, &AnyTensor)| match x.dtype().is_float() {
            true => x.with_tangent(level, tangent.clone()),
            false => x.clone(),
        };
        let outputs = function(&point.iter().zip(tangents).map(lift).collect::<Flat>());
        outputs.iter().map(|output| output.take_tangent(level).1.unwrap_or_else(|| output.zeros_like())).collect()
    };
    check_modes(function, point, &|cotangents| pull_on_tape(function, point, cotangents), &push, context)
}

fn pull_on_tape(function: Map, point: &[AnyTensor], cotangents: &[AnyTensor]) -> Flat {
    let (recording, inputs) = Recording::start(point);
    let gradients = recording.finish(&mut function(&inputs)).pull(cotangents.iter().cloned().map(Some), Wanted::ALL);
    gradients.into_iter().zip(point).map(|(gradient, input)| gradient.unwrap_or_else(|| input.zeros_like())).collect()
}

fn check_modes(function: Map, point: &[AnyTensor], pull: Map, push: Map, context: &str) -> Result<()> {
    if let Some(narrow) = point.iter().map(AnyTensor::dtype).find(|&dtype| dtype.is_float() && dtype != DType::F64) {
        ensure!(false, "gradcheck needs f64, as differences in {narrow} are too coarse; cast the arguments");
    }
    let mut rng = Rng::new(0);
    let cotangents = random_like(&function(point), &mut rng, |_| true)?;
    let gradients = pull(&cotangents);
    let group = point.len().div_ceil(MOST_DIRECTIONS).max(1);
    for first in (0..point.len()).step_by(group) {
        let direction = random_like(point, &mut rng, |input| (first..first + group).contains(&input))?;
        let moved = |step: f64| {
            let shift =
                |(x, way): (&AnyTensor, &AnyTensor)| if x.dtype().is_float() { x + way * step } else { x.clone() };
            no_grad(|| function(&point.iter().zip(&direction).map(shift).collect::<Flat>()))
        };
        let quotient = |(above, below): (&AnyTensor, &AnyTensor)| match above.dtype().is_float() {
            true => (above - below) / (2.0 * STEP),
            false => above.zeros_like(),
        };
        let differences: Flat = moved(STEP).iter().zip(&moved(-STEP)).map(quotient).collect();
        let (tangents, place) = (push(&direction), format!("{context}input {first}"));
        compare(
            &tangents,
            &differences,
            DIFFERENCE_TOLERANCE,
            &format!("{place}: forward mode"),
            "central differences",
        )?;
        let (reverse, forward) = ([dot(&gradients, &direction)], [dot(&cotangents, &tangents)]);
        compare(&reverse, &forward, MODE_TOLERANCE, &format!("{place}: reverse mode"), "forward mode")?;
    }
    Ok(())
}

fn values(tensor: &AnyTensor) -> Vec<f64> {
    tensor.to_vec()
}

fn number(value: f64) -> AnyTensor {
    AnyTensor::constant(Device::CPU, DType::F64, [].into(), value)
}

fn dot(left: &[AnyTensor], right: &[AnyTensor]) -> AnyTensor {
    number(left.iter().flat_map(values).zip(right.iter().flat_map(values)).map(|(a, b)| a * b).sum())
}

fn compare(found: &[AnyTensor], expected: &[AnyTensor], tolerance: f64, what: &str, against: &str) -> Result<()> {
    for (output, (found, expected)) in found.iter().zip(expected).enumerate() {
        let (own, other) = (found.dims(), expected.dims());
        ensure!(own == other, "gradcheck: {what} has shape {own:?}, but {against} {other:?}");
        let expected = values(expected);
        let scale =
            expected.iter().filter(|value| value.is_finite()).fold(1.0, |scale: f64, value| scale.max(value.abs()));
        for (element, (found, expected)) in values(found).into_iter().zip(expected).enumerate() {
            ensure!(
                found == expected || (found - expected).abs() <= tolerance * scale,
                "gradcheck: {what} gives {found}, but {against} {expected} (result {output}, element {element})"
            );
        }
    }
    Ok(())
}

/// Normal numbers for each float tensor that `is_chosen` accepts, and zeros for the rest.
fn random_like(tensors: &[AnyTensor], rng: &mut Rng, is_chosen: impl Fn(usize) -> bool) -> Result<Flat> {
    let like = |(i, tensor): (usize, &AnyTensor)| match tensor.dtype().is_float() && is_chosen(i) {
        true => Ok(AnyTensor::from(Array::from_fn(*tensor.dims(), |_| rng.normal())?.on(tensor.device())?)
            .cast(tensor.dtype())),
        false => Ok(tensor.zeros_like()),
    };
    tensors.iter().enumerate().map(like).collect()
}

/// Runs `body` with a rebuilder that hands each tensor and float to `replace`.
fn rebuilding<R>(replace: impl FnMut(&AnyTensor) -> AnyTensor, body: impl FnOnce(&mut Rebuilder<'_>) -> R) -> R {
    let replace = RefCell::new(replace);
    body(&mut Rebuilder {
        tensor: &mut |tensor| replace.borrow_mut()(tensor),
        number: Some(&mut |value| as_number(&replace.borrow_mut()(&number(value)))),
    })
}

/// What `copy` hands to the rebuilder, as constants.
fn flatten(copy: impl FnOnce(&mut Rebuilder<'_>)) -> Flat {
    seen(copy).iter().map(AnyTensor::detach).collect()
}

fn seen(copy: impl FnOnce(&mut Rebuilder<'_>)) -> Flat {
    let mut flat = Flat::new();
    let note = |tensor: &AnyTensor| {
        flat.push(tensor.clone());
        tensor.clone()
    };
    rebuilding(note, copy);
    flat
}

fn flat_output(output: &impl Copied) -> Flat {
    seen(|with| drop(output.copied(with)))
}

fn substitute<R>(flat: &[AnyTensor], body: impl FnOnce(&mut Rebuilder<'_>) -> R) -> R {
    let mut next = flat.iter();
    rebuilding(|own| next.next().unwrap_or(own).clone(), body)
}

fn filled<A: Adjoint>(blank: &A, flat: &[AnyTensor]) -> A {
    let (mut adjoint, mut next) = (blank.clone(), flat.iter());
    adjoint.leaves(&mut |leaf| match leaf {
        Leaf::Tensor(slot) => *slot = next.next().filter(|part| part.dtype().is_float()).cloned().into(),
        Leaf::Number(value) => *value = next.next().map_or(0.0, as_number),
    });
    adjoint
}

fn emptied(mut adjoint: impl Adjoint) -> Flat {
    let mut flat = Flat::new();
    adjoint.leaves(&mut |leaf| match leaf {
        Leaf::Tensor(slot) => flat.push(std::mem::take(slot).into_gradient()),
        Leaf::Number(value) => flat.push(number(*value)),
    });
    flat
}
