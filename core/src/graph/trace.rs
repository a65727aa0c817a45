//! A log of the ops that this thread runs, and of whatever happens that a list of ops cannot repeat.
//!
//! While a trace is on, no rule may compute a result outside an op, or skip an op because of the sizes at hand.
#![cfg_attr(not(feature = "onnx"), allow(dead_code))]

use super::{AnyTensor, Form, Origin, scoped};
use crate::device::{Array, Device};
use std::borrow::Cow;
use std::cell::{Cell, RefCell};

/// One op as it ran. A later step may have the same output, if it describes several earlier ones as a whole.
pub(crate) struct Step {
    pub origin: Origin,
    pub form: Form,
    pub inputs: Vec<Array>,
    pub output: Array,
}

#[derive(Default)]
pub(crate) struct Trace {
    pub steps: Vec<Step>,
    /// Each size that the traced code took as a number.
    pub sizes_read: Vec<(Origin, usize)>,
    /// The first thing that the steps cannot repeat, and what it does.
    pub refusal: Option<(Origin, &'static str)>,
}

thread_local! {
    static IS_ON: Cell<bool> = const { Cell::new(false) };
    static TRACE: RefCell<Trace> = RefCell::default();
}

#[inline]
pub(crate) fn is_on() -> bool {
    IS_ON.get()
}

/// Runs `body`, which must not unwind, and returns what it did. Traces do not nest.
pub(crate) fn record<R>(body: impl FnOnce() -> R) -> (R, Trace) {
    let result = scoped(&IS_ON, true, body);
    (result, TRACE.take())
}

#[cold]
pub(super) fn note(origin: Origin, form: Form, inputs: &[AnyTensor], output: &Array) {
    let inputs = inputs.iter().map(|input| input.array().clone()).collect();
    TRACE.with_borrow_mut(|trace| trace.steps.push(Step { origin, form, inputs, output: output.clone() }));
}

/// Spoils the trace, if one is on. `deed` completes a sentence that starts with the op's name.
#[inline]
#[track_caller]
pub(crate) fn refuse(name: &'static str, deed: &'static str) {
    if is_on() {
        let origin = Origin::here(name);
        TRACE.with_borrow_mut(|trace| trace.refusal = trace.refusal.or(Some((origin, deed))));
    }
}

/// Says that a user's code has these sizes as numbers, and so may do anything with them.
#[inline]
#[track_caller]
pub(crate) fn hand_out_sizes(name: &'static str, sizes: &[usize]) {
    if is_on() {
        let origin = Origin::here(name);
        TRACE.with_borrow_mut(|trace| trace.sizes_read.extend(sizes.iter().map(|&size| (origin, size))));
    }
}

/// Reads sizes for the library's own use, which hands them to ops and never branches on them.
pub(crate) fn for_ops<R>(read: impl FnOnce() -> R) -> R {
    scoped(&IS_ON, false, read)
}

impl AnyTensor {
    /// The values on the CPU, to leave the world of tensors. Every read that can affect a result comes through here.
    ///
    /// # Panics
    /// With a GPU's first fault since the last read.
    #[inline]
    #[track_caller]
    pub(crate) fn read(&self, name: &'static str) -> Cow<'_, Array> {
        refuse(name, "reads a value out of a tensor, and what is done with it cannot be recorded; use tensor ops");
        if self.device().is_cpu() {
            return Cow::Borrowed(self.array());
        }
        match self.array().on(Device::CPU) {
            Ok(array) => Cow::Owned(array),
            Err(error) => Origin::here(name).fail(error),
        }
    }
}
