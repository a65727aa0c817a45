//! Ops that are defined by other ops, with or without a fast kernel.

use crate::Result;
use crate::device::{Array, Device};
use crate::graph::{AnyTensor, Call, Form, Inputs, Keeps, Op, Parts, Recording, Saved, Wanted, parts, trace};
use smallvec::SmallVec;

/// An op that has a definition and no kernel. Half floats stay `f32` from its first step to its last.
#[track_caller]
pub(crate) fn composed<'a>(
    name: &'static str,
    inputs: impl IntoIterator<Item = &'a AnyTensor>,
    definition: impl FnOnce(&[AnyTensor]) -> AnyTensor + 'static,
) -> Call {
    Call::composed(name, inputs, |inputs| {
        // `widened` is compiled once, so it takes the closure by reference.
        let mut definition = Some(definition);
        widened(inputs, &mut |inputs| definition.take().expect("a definition runs once")(inputs))
    })
}

fn is_half(tensor: &AnyTensor) -> bool {
    tensor.dtype().is_float() && tensor.dtype() != tensor.dtype().computed_as()
}

fn widened(inputs: &[AnyTensor], definition: &mut dyn FnMut(&[AnyTensor]) -> AnyTensor) -> AnyTensor {
    let Some(half) = inputs.iter().find(|input| is_half(input)).map(AnyTensor::dtype) else {
        return definition(inputs);
    };
    let widen = |input: &AnyTensor| if is_half(input) { input.cast(half.computed_as()) } else { input.clone() };
    let output = definition(&inputs.iter().map(widen).collect::<Inputs>());
    if output.dtype().is_float() { output.cast(half) } else { output }
}

/// Kernels for an op's value and its first derivative. The plain definition is their specification, and serves
/// forward mode, higher orders and half floats. A kernel can leave more for its backward pass in a `OnceLock` field.
pub(crate) trait Fused: Send + Sync + 'static {
    /// Whether `run_backward` reads the output.
    const READS_OUTPUT: bool = false;
    /// On a device that has no kernel, the op is its plain definition.
    fn has_kernel(&self, _: Device) -> bool {
        true
    }
    /// See [`Op::form`]. Of an op that has none, a trace sees the plain definition.
    fn form(&self) -> Form {
        Form::Opaque
    }
    fn plain(&self, inputs: &[AnyTensor]) -> AnyTensor;
    fn run(&self, inputs: &[&Array]) -> Result<Array>;
    /// The gradient of each wanted input.
    fn run_backward(&self, saved: &Saved, cotangent: &Array, wanted: Wanted) -> Result<Gradients>;
}

pub(crate) type Gradients = SmallVec<[Option<Array>; 3]>;

#[track_caller]
pub(crate) fn fused<'a>(name: &'static str, op: impl Fused, inputs: impl IntoIterator<Item = &'a AnyTensor>) -> Call {
    let mut inputs = inputs.into_iter().peekable();
    let has_kernel = inputs.peek().is_some_and(|input| op.has_kernel(input.device()));
    let is_plain = !has_kernel || (trace::is_on() && op.form() == Form::Opaque);
    #[cfg(test)]
    let is_plain = is_plain || super::oracle::PLAIN.get();
    if is_plain {
        let form = if trace::is_on() { op.form() } else { Form::Opaque };
        let call = composed(name, inputs, move |inputs| op.plain(inputs));
        return if form == Form::Opaque { call } else { call.described(|| form) };
    }
    Call::new(name, FusedOp(op), inputs)
}

#[inline(never)]
fn as_parts(gradients: Result<Gradients>) -> Parts {
    let mut gradients = gradients.unwrap_or_else(|error| panic!("backward: {error}"));
    parts(gradients.len(), |input| gradients[input].take().map(AnyTensor::from))
}

struct FusedOp<F>(F);

fn record_plain(saved: &Saved, plain: &mut dyn FnMut(&[AnyTensor]) -> AnyTensor) -> Recording {
    let (recording, inputs) = Recording::start(&saved.all_inputs());
    recording.finish(&mut [widened(&inputs, plain)])
}

impl<F: Fused> Op for FusedOp<F> {
    fn form(&self) -> Form {
        self.0.form()
    }

    fn run(&self, inputs: &[&Array]) -> Result<Array> {
        self.0.run(inputs)
    }

    fn keeps(&self, _: Wanted) -> Keeps {
        Keeps { inputs: Wanted::ALL, output: F::READS_OUTPUT }
    }

    fn pull(&self, saved: &Saved, cotangent: AnyTensor, wanted: Wanted) -> Parts {
        // A kernel reads raw memory, which would drop out of any outer level's record, and out of a trace.
        let needs_plain = |tensor: &AnyTensor| tensor.is_live() || is_half(tensor);
        if trace::is_on() || saved.inputs.iter().flatten().chain([&cotangent]).any(needs_plain) {
            return record_plain(saved, &mut |inputs| self.0.plain(inputs)).pull([Some(cotangent)], wanted);
        }
        let gradients = self.0.run_backward(saved, cotangent.array(), wanted);
        as_parts(gradients)
    }

    fn push(&self, saved: &Saved, tangents: &[Option<AnyTensor>]) -> Option<AnyTensor> {
        record_plain(saved, &mut |inputs| self.0.plain(inputs)).push(tangents).swap_remove(0)
    }
}
