//! The opt-in search for the op that first makes a NaN.

use super::{AnyTensor, Origin, Parts, scoped};
use crate::device::{Array, Device, Stored, cpu, with_element};
use std::cell::Cell;

thread_local! {
    static WATCHING: Cell<bool> = const { Cell::new(false) };
}

/// Runs `body`, and panics at the first tensor op that makes a NaN, in a forward or a backward pass.
///
/// The message names the op and the line that called it. It holds for this thread, and reads every result, so it
/// is slow.
///
/// ```
/// # use shapegrad::{detect_nan, prelude::*};
/// # use std::panic::{AssertUnwindSafe, catch_unwind};
/// let x = Tensor::new([4.0_f32, -1.0]);
/// assert_eq!(detect_nan(|| x.abs().sqrt()).to_array(), [2.0, 1.0]);
/// assert!(catch_unwind(AssertUnwindSafe(|| detect_nan(|| x.sqrt()))).is_err());
/// ```
pub fn detect_nan<R>(body: impl FnOnce() -> R) -> R {
    scoped(&WATCHING, true, body)
}

#[inline]
pub(super) fn is_watching() -> bool {
    WATCHING.get()
}

fn has_nan(array: &Array) -> bool {
    indirect!(search, array)
}

fn search(array: &Array) -> bool {
    let values = || array.on(Device::CPU).unwrap_or_else(|error| panic!("detect_nan: {error}"));
    array.dtype().is_float()
        && with_element!(array.dtype(), E => cpu::to_vec::<E>(&values()).into_iter().any(|x| x.to_float().is_nan()))
}

#[track_caller]
pub(super) fn watch_forward(origin: Origin, inputs: &[AnyTensor], output: &Array) {
    if WATCHING.get() && has_nan(output) {
        let blame = if inputs.iter().any(|input| has_nan(input.array())) { "was given" } else { "made" };
        panic!("`{}` at {} {blame} a NaN in the forward pass", origin.name, origin.location);
    }
}

pub(super) fn unwatched<R>(body: impl FnOnce() -> R) -> R {
    scoped(&WATCHING, false, body)
}

/// Adds two derivatives where paths meet, which is no op of the user's. A NaN that one holds already is not its doing.
#[cold]
pub(super) fn watch_sum(a: AnyTensor, b: AnyTensor, add: fn(AnyTensor, AnyTensor) -> AnyTensor) -> AnyTensor {
    let was_clean = !has_nan(a.array()) && !has_nan(b.array());
    let sum = unwatched(|| add(a, b));
    assert!(!(was_clean && has_nan(sum.array())), "a sum of two infinite derivatives of opposite signs made a NaN");
    sum
}

/// Runs a pullback as one step, so that a NaN is blamed on the user's op and not on a part of its derivative.
pub(super) fn watch_backward(origin: Origin, cotangent: AnyTensor, pull: impl FnOnce(AnyTensor) -> Parts) -> Parts {
    if !WATCHING.get() {
        return pull(cotangent);
    }
    let blame = if has_nan(cotangent.array()) { "was given" } else { "made" };
    let parts = unwatched(|| pull(cotangent));
    let clean = !parts.iter().flatten().any(|part| has_nan(part.array()));
    assert!(clean, "`{}` at {} {blame} a NaN in the backward pass", origin.name, origin.location);
    parts
}
