//! The one door. Every op runs, is recorded and is checked here.

use super::tensor::Link;
use super::{AnyTensor, Form, Inputs, Node, Op, Parts, Recording, Rule, Wanted, level, nan, scoped, trace};
use crate::device::{Array, DType, RUNNING, kernels};
use crate::few::CollectFew;
use crate::{Error, Result};
use smallvec::SmallVec;
use std::cell::Cell;
use std::panic::Location;
use std::sync::Arc;

/// The op that the user called, and where.
#[derive(Clone, Copy)]
pub(crate) struct Origin {
    pub name: &'static str,
    pub location: &'static Location<'static>,
}

thread_local! {
    /// The composed op that is running. Its parts go by its name.
    static ENCLOSING: Cell<Option<Origin>> = const { Cell::new(None) };
}

impl Origin {
    #[track_caller]
    pub fn here(name: &'static str) -> Origin {
        ENCLOSING.get().unwrap_or(Origin { name, location: Location::caller() })
    }

    /// Runs ops as parts of this one.
    pub fn enclose<R>(self, body: impl FnOnce() -> R) -> R {
        scoped(&ENCLOSING, Some(self), body)
    }

    /// Runs kernels whose faults on a GPU, which come to light later, are to name this op.
    pub fn blamed<R>(self, body: impl FnOnce() -> R) -> R {
        scoped(&RUNNING, RUNNING.get().or(Some((self.name, self.location))), body)
    }

    #[cold]
    #[track_caller]
    pub fn fail(self, cause: impl std::fmt::Display) -> ! {
        if self.location == Location::caller() {
            panic!("{}: {cause}", self.name)
        }
        panic!("{} at {}: {cause}", self.name, self.location)
    }
}

type Definition = Box<dyn FnOnce(&[AnyTensor]) -> AnyTensor>;

enum Body {
    Primitive(Arc<dyn Op>),
    Composed(Definition),
}

/// An op with its inputs, not yet run. Eager code runs it, and derived code also keeps its derivative.
#[must_use]
pub struct Call {
    body: Body,
    inputs: Inputs,
    origin: Origin,
}

impl Call {
    #[track_caller]
    pub(crate) fn new<'a>(name: &'static str, op: impl Op, inputs: impl IntoIterator<Item = &'a AnyTensor>) -> Call {
        Call::of(name, Body::Primitive(Arc::new(op)), &inputs.into_iter().collect_few::<[_; 4]>())
    }

    /// The part of making a call that is the same for every op, and so is compiled once.
    #[inline(never)]
    #[track_caller]
    fn of(name: &'static str, body: Body, inputs: &[&AnyTensor]) -> Call {
        let mut call = Call { body, inputs: Inputs::new(), origin: Origin::here(name) };
        inputs.iter().for_each(|&input| call.inputs.push(input.clone()));
        call
    }

    /// [`new`](Self::new) and [`run`](Self::run) for an op with a float result. Where nothing is to be recorded, checked
    /// or converted, as in most backward passes, it is the kernel alone.
    #[inline]
    #[track_caller]
    pub(crate) fn now<const N: usize>(name: &'static str, op: impl Op, inputs: [&AnyTensor; N]) -> AnyTensor {
        let arrays = inputs.map(AnyTensor::array);
        let is_ordinary = |array: &&Array| array.device().is_cpu() && matches!(array.dtype(), DType::F32 | DType::F64);
        let is_observed = inputs.iter().any(|input| input.is_live()) || trace::is_on() || nan::is_watching();
        if is_observed || !arrays.iter().all(is_ordinary) {
            return Call::new(name, op, inputs).run();
        }
        match indirect!(Op::run, &op, &arrays[..]) {
            Ok(output) => AnyTensor::computed(output, level::leaves_tape(inputs.into_iter())),
            Err(error) => Origin::here(name).fail(error),
        }
    }

    /// An op that is defined by other ops, and takes its derivatives from them.
    #[track_caller]
    pub(crate) fn composed<'a>(
        name: &'static str,
        inputs: impl IntoIterator<Item = &'a AnyTensor>,
        definition: impl FnOnce(&[AnyTensor]) -> AnyTensor + 'static,
    ) -> Call {
        Call::of(name, Body::Composed(Box::new(definition)), &inputs.into_iter().collect_few::<[_; 4]>())
    }

    /// The same call under the name that the user knows it by.
    pub(crate) fn named(mut self, name: &'static str) -> Call {
        self.origin.name = ENCLOSING.get().map_or(name, |enclosing| enclosing.name);
        self
    }

    /// The same call, which a trace sees as one step of this form, whatever ops it runs.
    #[inline]
    pub(crate) fn described(self, form: impl FnOnce() -> Form) -> Call {
        if trace::is_on() { self.into_step(form()) } else { self }
    }

    #[cold]
    fn into_step(self, form: Form) -> Call {
        let Call { body, inputs, origin } = self;
        let definition = move |inputs: &[AnyTensor]| {
            let origin = ENCLOSING.get().unwrap_or(origin);
            let output = Call { body, inputs: inputs.into(), origin }.run();
            trace::note(origin, form, inputs, output.array());
            output
        };
        Call { body: Body::Composed(Box::new(definition)), inputs, origin }
    }

    #[inline]
    pub(crate) fn inputs(&self) -> &[AnyTensor] {
        &self.inputs
    }

    /// Computes the result and tells every live level.
    #[track_caller]
    pub(crate) fn run(self) -> AnyTensor {
        let Call { body, inputs, origin } = self;
        match body {
            Body::Primitive(op) => evaluate(&op, origin, &inputs),
            Body::Composed(definition) => origin.enclose(|| definition(&inputs)),
        }
    }

    /// Runs, and returns the derivative to the caller as well.
    #[inline(always)]
    #[track_caller]
    pub(crate) fn linearize(self) -> (AnyTensor, Linearized) {
        let Call { body, inputs, origin } = self;
        match body {
            Body::Primitive(op) => {
                op.expect_derivative();
                let output = evaluate(&op, origin, &inputs);
                let rule = Rule::new(op, origin, &inputs, &output, Wanted::ALL);
                (output, Linearized::Rule(rule))
            }
            Body::Composed(definition) => {
                let (recording, inputs) = Recording::start(&inputs);
                let mut output = origin.enclose(|| definition(&inputs));
                let recording = recording.finish(std::slice::from_mut(&mut output));
                (output, Linearized::Parts(recording))
            }
        }
    }
}

/// The derivative of one [`Call`].
pub(crate) enum Linearized {
    Rule(Rule),
    Parts(Recording),
}

impl Linearized {
    #[inline]
    pub fn pull(&self, cotangent: AnyTensor, wanted: Wanted) -> Parts {
        match self {
            Linearized::Rule(rule) => rule.pull(cotangent, wanted),
            Linearized::Parts(recording) => recording.pull([Some(cotangent)], wanted),
        }
    }

    pub fn push(&self, tangents: &[Option<AnyTensor>]) -> Option<AnyTensor> {
        match self {
            Linearized::Rule(rule) => rule.push(tangents),
            Linearized::Parts(recording) => recording.push(tangents).swap_remove(0),
        }
    }
}

#[track_caller]
fn evaluate(op: &Arc<dyn Op>, origin: Origin, inputs: &[AnyTensor]) -> AnyTensor {
    let is_live = inputs.iter().any(AnyTensor::is_live);
    if is_live {
        op.expect_derivative();
    }
    let output = match indirect!(compute, &**op, origin, inputs) {
        Ok(output) => output,
        Err(error) => origin.fail(error),
    };
    nan::watch_forward(origin, inputs, &output);
    let is_off_tape = level::leaves_tape(inputs.iter()) && output.dtype().is_float();
    let output = AnyTensor::computed(output, is_off_tape);
    if !is_live {
        return output;
    }
    indirect!(attach, op, origin, &*inputs.iter().collect_few::<[_; 4]>(), output)
}

fn compute(op: &dyn Op, origin: Origin, inputs: &[AnyTensor]) -> Result<Array> {
    let arrays: SmallVec<[&Array; 4]> = inputs.iter().map(AnyTensor::array).collect_few();
    let is_on_cpu = arrays.iter().all(|array| array.device().is_cpu());
    let mut output = if is_on_cpu { run_widened(op, &arrays) } else { run_on_gpu(op, origin, &arrays) }?;
    if trace::is_on() {
        // A trace knows a value by its array, and a kernel may have returned one of its inputs.
        output = output.view(*output.layout());
        trace::note(origin, op.form(), inputs, &output);
    }
    Ok(output)
}

#[inline(never)]
fn run_on_gpu(op: &dyn Op, origin: Origin, inputs: &[&Array]) -> Result<Array> {
    same_device(inputs.iter().copied())?;
    origin.blamed(|| {
        if op.takes_halves_on_gpu() && inputs[0].dtype().is_float() { op.run(inputs) } else { run_widened(op, inputs) }
    })
}

/// Refuses arrays that are not all on one device.
pub(crate) fn same_device<'a>(arrays: impl IntoIterator<Item = &'a Array>) -> Result<()> {
    let mut devices = arrays.into_iter().map(Array::device);
    match devices.next().and_then(|first| Some((first, devices.find(|&other| other != first)?))) {
        Some((first, other)) => Err(Error::Invalid(format!(
            "cannot mix tensors on {first} and on {other}; move one of them with `to_device`"
        ))),
        None => Ok(()),
    }
}

fn run_widened(op: &dyn Op, inputs: &[&Array]) -> Result<Array> {
    let is_wide = |input: &&Array| input.dtype() == input.dtype().computed_as();
    if inputs.iter().all(is_wide) || op.only_moves() {
        return op.run(inputs);
    }
    let wide = inputs.iter().map(|input| kernels::cast(input, input.dtype().computed_as()));
    let wide: SmallVec<[Array; 3]> = wide.collect::<Result<_>>()?;
    let output = op.run(&wide.iter().collect::<SmallVec<[_; 3]>>())?;
    if output.dtype() == wide[0].dtype() { kernels::cast(&output, inputs[0].dtype()) } else { Ok(output) }
}

/// Links an untracked `output` to `inputs` at each live level, from the lowest up.
pub(crate) fn attach(op: &Arc<dyn Op>, origin: Origin, inputs: &[&AnyTensor], output: AnyTensor) -> AnyTensor {
    let level = inputs.iter().filter_map(|input| input.live_level()).max();
    let Some(level) = level.filter(|_| output.dtype().is_float()) else { return output };
    let (below, links): (SmallVec<[_; 4]>, SmallVec<[_; 4]>) = inputs.iter().map(|input| input.split(level)).unzip();
    let output = attach(op, origin, &below, output);
    let wanted = Wanted::from_flags(links.iter().map(Option::is_some));
    let rule = Rule::new(op.clone(), origin, &below, &output, wanted);
    let (mut parents, mut tangents) = (SmallVec::new(), Parts::new());
    for link in links {
        parents.push(if let Some(Link::Reverse(node)) = link { Some(node.clone()) } else { None });
        tangents.push(if let Some(Link::Forward(tangent)) = link { Some(tangent.clone()) } else { None });
    }
    if parents.iter().any(Option::is_some) {
        return output.linked(level, Link::Reverse(Node::op(rule, parents)));
    }
    match rule.push(&tangents) {
        Some(tangent) => output.linked(level, Link::Forward(tangent)),
        None => output,
    }
}
