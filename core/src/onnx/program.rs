//! Traces reduced to what the outputs depend on, and merged into one program that holds for all of them.

use super::axes::Axes;
use super::series::Series;
use super::signature::Example;
use super::{refused, refused_at};
use crate::Result;
use crate::device::{Array, DType};
use crate::graph::trace::Trace;
use crate::graph::{AnyTensor, Form, Origin};
use std::collections::HashMap;

/// Tells apart the arrays that are alive at one time. Clones of an array share their layout.
pub(super) fn address(array: &Array) -> usize {
    std::ptr::from_ref(array.layout()).addr()
}

pub(super) struct Value {
    pub dtype: DType,
    pub dims: Vec<Series>,
    pub source: Source,
}

pub(super) enum Source {
    Input,
    /// A tensor that no op made, as each run had it.
    Constant(Vec<Array>),
    Step(Step),
}

pub(super) struct Step {
    pub origin: Origin,
    /// Its offset is 0, if it has one.
    pub form: Form,
    /// The one number of a form that may follow a dynamic size, such as the start of a slice.
    pub offset: Series,
    pub inputs: Vec<usize>,
}

/// Values, of which the inputs come first, and each step after those that it reads.
pub(super) struct Program {
    pub values: Vec<Value>,
    pub outputs: Vec<usize>,
}

/// One run. It holds no activation.
pub(super) struct Run {
    program: Program,
    pub sizes_read: Vec<(Origin, usize)>,
}

fn one(number: usize) -> Series {
    [number as i64].into_iter().collect()
}

fn value(array: &Array, source: Source) -> Value {
    Value { dtype: array.dtype(), dims: array.dims().iter().copied().map(one).collect(), source }
}

fn take_offset(form: &mut Form) -> Series {
    let offset = match form {
        Form::Band { diagonal: offset, .. }
        | Form::Slice { start: offset, .. }
        | Form::Unslice { start: offset, .. }
        | Form::Roll { shift: offset, .. }
        | Form::Border { before: offset, .. }
        | Form::Rotary { first_position: offset, .. } => std::mem::take(offset),
        _ => 0,
    };
    [offset as i64].into_iter().collect()
}

impl Run {
    pub fn new(trace: Trace, inputs: &[AnyTensor], examples: &[Example], outputs: &[AnyTensor]) -> Result<Run> {
        let mut values: Vec<_> = inputs.iter().map(|input| value(input.array(), Source::Input)).collect();
        let mut numbers: HashMap<_, _> = inputs.iter().map(|input| address(input.array())).zip(0..).collect();
        let number_of = |array: &Array, values: &mut Vec<Value>, numbers: &mut HashMap<usize, usize>| {
            *numbers.entry(address(array)).or_insert_with(|| {
                values.push(value(array, Source::Constant(vec![array.clone()])));
                values.len() - 1
            })
        };
        for step in &trace.steps {
            let inputs = step.inputs.iter().map(|input| number_of(input, &mut values, &mut numbers)).collect();
            let mut form = step.form.clone();
            let offset = take_offset(&mut form);
            numbers.insert(address(&step.output), values.len());
            values.push(value(&step.output, Source::Step(Step { origin: step.origin, form, offset, inputs })));
        }
        let outputs = outputs.iter().map(|output| number_of(output.array(), &mut values, &mut numbers)).collect();
        let program = Program { values, outputs }.pruned();
        let is_example =
            |array: &Array| examples.iter().any(|example| address(example.tensor.array()) == address(array));
        if program.values.iter().any(|value| matches!(&value.source, Source::Constant(array) if is_example(&array[0])))
        {
            return Err(refused("the function uses the example itself, where it must use its argument"));
        }
        if program.outputs.is_empty() {
            return Err(refused("the function returns no tensor"));
        }
        Ok(Run { program, sizes_read: trace.sizes_read })
    }
}

impl Program {
    /// Only the inputs, and what the outputs depend on.
    fn pruned(self) -> Program {
        let mut is_live: Vec<bool> = self.values.iter().map(|value| matches!(value.source, Source::Input)).collect();
        self.outputs.iter().for_each(|&output| is_live[output] = true);
        for (number, value) in self.values.iter().enumerate().rev() {
            if let (true, Source::Step(step)) = (is_live[number], &value.source) {
                step.inputs.iter().for_each(|&input| is_live[input] = true);
            }
        }
        let (mut values, mut renumbered) = (Vec::new(), Vec::new());
        for (mut value, is_live) in self.values.into_iter().zip(is_live) {
            renumbered.push(values.len());
            if let Source::Step(step) = &mut value.source {
                step.inputs.iter_mut().for_each(|input| *input = renumbered[*input]);
            }
            values.extend(is_live.then_some(value));
        }
        Program { values, outputs: self.outputs.into_iter().map(|output| renumbered[output]).collect() }
    }

    /// It is an error if the runs differ in anything but sizes, offsets and constants.
    pub fn merged(runs: Vec<Run>, axes: &Axes) -> Result<Program> {
        let mut runs = runs.into_iter().map(|run| run.program);
        let mut merged = runs.next().expect("the function ran");
        for (run, other) in (1..).zip(runs) {
            let longest = merged.values.len().max(other.values.len());
            let agrees = |number| merged.values.get(number).zip(other.values.get(number)).is_some_and(Value::agree);
            let fork = (0..longest).find(|&number| !agrees(number));
            if fork.is_some() || merged.outputs != other.outputs {
                let when = match axes.list.is_empty() {
                    true => "from one run to the next".to_owned(),
                    false => {
                        format!("between {} and {}; `fix` the axis that decides", axes.describe(0), axes.describe(run))
                    }
                };
                let after = [&merged, &other]
                    .map(|program| &program.values[fork.unwrap_or(longest).min(program.values.len())..]);
                return Err(match after.into_iter().flatten().find_map(Value::step) {
                    Some(step) => refused_at(step.origin, format_args!("is where the ops start to differ {when}")),
                    None => refused(format_args!("the outputs differ {when}")),
                });
            }
            merged.values.iter_mut().zip(other.values).for_each(|(value, other)| value.append(other));
        }
        Ok(merged)
    }
}

impl Value {
    pub fn step(&self) -> Option<&Step> {
        if let Source::Step(step) = &self.source { Some(step) } else { None }
    }

    fn agree((a, b): (&Value, &Value)) -> bool {
        (a.dtype, a.dims.len()) == (b.dtype, b.dims.len())
            && match (&a.source, &b.source) {
                (Source::Step(a), Source::Step(b)) => a.form == b.form && a.inputs == b.inputs,
                (Source::Input, Source::Input) | (Source::Constant(_), Source::Constant(_)) => true,
                _ => false,
            }
    }

    fn append(&mut self, other: Value) {
        self.dims.iter_mut().zip(other.dims).for_each(|(sizes, more)| sizes.extend(more.iter()));
        match (&mut self.source, other.source) {
            (Source::Step(step), Source::Step(more)) => step.offset.extend(more.offset.iter()),
            (Source::Constant(arrays), Source::Constant(more)) => arrays.extend(more),
            _ => {}
        }
    }
}
