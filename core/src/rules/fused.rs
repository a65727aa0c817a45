//! Ops that are defined by other ops, with or without a fast kernel.

use crate::Result;
use crate::device::{Array, Device};
use crate::graph::{AnyTensor, Call, Form, Inputs, Keeps, Op, Parts, Recording, Saved, Wanted, trace};
use smallvec::SmallVec;

/// An op that has a definition and no kernel. Half floats stay `f32` from its first step to its last.
#[track_caller]
pub(crate) fn composed<'a>(
    name: &'static str,
    inputs: impl IntoIterator<Item = &'a AnyTensor>,
    definition: impl FnOnce(&[AnyTensor]) -> AnyTensor + 'static,
) -> Call {
    Call::composed(name, inputs, |inputs| widened(inputs, definition))
}

fn is_half(tensor: &AnyTensor) -> bool {
    tensor.dtype().is_float() && tensor.dtype() != tensor.dtype().computed_as()
}

fn widened(inputs: &[AnyTensor], definition: impl FnOnce(&[AnyTensor]) -> AnyTensor) -> AnyTensor {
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
        let form = trace::is_on().then(|| op.form()).filter(|form| *form != Form::Opaque);
        let call = composed(name, inputs, move |inputs| op.plain(inputs));
        return form.into_iter().fold(call, |call, form| call.described(|| form));
    }
    Call::new(name, FusedOp(op), inputs)
}

struct FusedOp<F>(F);

impl<F: Fused> FusedOp<F> {
    fn record_plain(&self, saved: &Saved) -> Recording {
        let (recording, inputs) = Recording::start(&saved.all_inputs());
        recording.finish(&mut [widened(&inputs, |inputs| self.0.plain(inputs))])
    }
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
            return self.record_plain(saved).pull([Some(cotangent)], wanted);
        }
        let gradients = self.0.run_backward(saved, cotangent.array(), wanted);
        let gradients = gradients.unwrap_or_else(|error| panic!("backward: {error}"));
        gradients.into_iter().map(|gradient| gradient.map(AnyTensor::from)).collect()
    }

    fn push(&self, saved: &Saved, tangents: &[Option<AnyTensor>]) -> Option<AnyTensor> {
        self.record_plain(saved).push(tangents).swap_remove(0)
    }
}
