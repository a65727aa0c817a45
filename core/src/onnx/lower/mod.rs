//! Turns a program into ONNX nodes.
//!
//! As in the kernels, half floats compute as `f32` and integers as `i64`, and results are rounded to their own type.

mod constants;
mod pointwise;
mod rearrange;
mod reduce;
mod sequence;
mod sizes;
mod vision;

use super::axes::{Axes, Axis};
use super::graph::{Built, Graph};
use super::program::{Program, Source, Step, Value};
use super::proto::{self, Dimension, ValueInfo, int};
use super::series::Series;
use super::signature::Names;
use super::wire::Wire;
use super::{refused, refused_at};
use crate::device::DType;
use crate::graph::Form;
use sizes::Sizes;

/// The error completes a sentence about the op.
type Lowered<'g> = Result<Wire<'g>, String>;

const NO_FORM: &str = "has no ONNX form";

/// One step, with the wires of its inputs.
struct Op<'a, 'g> {
    graph: &'g Graph,
    sizes: Sizes<'a, 'g>,
    wires: Vec<&'a Lowered<'g>>,
    inputs: Vec<&'a Value>,
    output: &'a Value,
    offset: &'a Series,
}

impl<'a, 'g> Op<'a, 'g> {
    /// A constant that cannot be written is an error only here, as some forms do without their last input.
    fn input(&self, number: usize) -> Lowered<'g> {
        self.wires[number].clone()
    }

    fn all_inputs(&self) -> Result<Vec<Wire<'g>>, String> {
        (0..self.wires.len()).map(|number| self.input(number)).collect()
    }

    /// The sizes of the first input.
    fn dims(&self) -> &'a [Series] {
        &self.inputs[0].dims
    }

    fn lower(&self, form: &Form) -> Lowered<'g> {
        match *form {
            Form::Opaque => Err(NO_FORM.to_owned()),
            Form::Identity => self.input(0),
            Form::Cast => Ok(pointwise::cast(self.input(0)?, self.output.dtype)),
            Form::Pointwise(formula) => self.pointwise(formula),
            Form::Accumulate => Ok(self.input(0)? + self.input(1)?),
            Form::Compare(comparison) => Ok(pointwise::compare(comparison, self.input(0)?, self.input(1)?)),
            Form::Logic(logic) => Ok(pointwise::logic(logic, self.input(0)?, self.input(1)?)),
            Form::Choose { keeps_set: true } => Ok(self.input(0)?.when(self.input(1)?, self.input(2)?)),
            Form::Choose { keeps_set: false } => Ok(self.input(0)?.unless(self.input(1)?, self.input(2)?)),
            Form::Band { upper, .. } => {
                Ok(self.input(0)?.with("Trilu", &[self.sizes.scalar(self.offset)?], &[int("upper", upper.into())]))
            }
            Form::Reshape => self.reshape(),
            Form::Expand => self.sizes.expand(self.input(0)?, &self.output.dims),
            Form::Permute(axes) if axes.is_empty() => self.input(0),
            Form::Permute(axes) => Ok(self.input(0)?.permute(axes.iter().copied())),
            Form::Slice { axis, step, .. } => self.slice(axis, step as i64),
            Form::Unslice { axis, step, .. } => self.unslice(axis, step as i64),
            Form::Join { axis, adds_axis } => self.join(axis as i64, adds_axis),
            Form::Flip { axis } => self.flip(axis),
            Form::Roll { axis, .. } => self.wrap(axis),
            Form::Border { axis, border, .. } => self.border(axis, border),
            Form::IndexSelect { axis } => Ok(self.input(0)?.take(axis as i64, self.input(1)?)),
            Form::Gather { axis } => {
                Ok(self.input(0)?.with("GatherElements", &[self.input(1)?], &[int("axis", axis as i64)]))
            }
            Form::Scatter { axis } => self.scatter(axis),
            Form::OneHot => self.one_hot(),
            Form::Reduce { total, axes, keepdim } => self.reduce(total, &axes, keepdim),
            Form::Cumsum { axis, reverse } => self.cumsum(axis, reverse),
            Form::Position { axis, largest } => self.position(axis, largest),
            Form::Ranking { axis, descending } => self.ranking(axis, descending),
            Form::Softmax { axis, logarithm } => self.softmax(axis, logarithm),
            Form::Product { transposed } => self.product(transposed),
            #[cfg(feature = "linalg")]
            Form::Determinant => Ok(self.input(0)?.unary("Det")),
            Form::Conv { transposed, groups, ref windows } => self.conv(transposed, groups, windows),
            Form::MaxPool(ref windows) => self.pool(windows, None),
            Form::AveragePool { ref windows, count_padding } => self.pool(windows, Some(count_padding)),
            Form::AdaptivePool { largest } => self.adaptive_pool(largest),
            Form::Interpolate { linear: false, .. } => self.nearest(),
            Form::Interpolate { align_corners, .. } => self.bilinear(align_corners),
            Form::RowNorm { axes, centred, eps, affine } => self.row_norm(axes, centred, eps, affine),
            Form::BatchNorm { eps, affine } => self.batch_norm(eps, affine),
            Form::Attention { causal, scale } => self.attention(causal, scale),
            Form::Rotary { interleaved, base, direction, .. } => self.rotary(interleaved, base, direction),
            Form::Recurrent { has_cell } => self.recurrent(has_cell),
        }
    }
}

/// The element type of the wire that holds a tensor.
fn carried_as(dtype: DType) -> DType {
    if dtype == DType::Bool { dtype } else { dtype.computed_as() }
}

/// Whether the op can make a value that a narrow type does not hold.
fn needs_rounding(form: &Form, dtype: DType) -> bool {
    let computes = match form {
        Form::Pointwise(_) | Form::Cast | Form::Accumulate => true,
        Form::Reshape | Form::Expand | Form::Permute(_) | Form::Slice { .. } | Form::Join { .. } => false,
        _ => dtype.is_float(),
    };
    computes && dtype != carried_as(dtype)
}

pub(super) fn lower(program: &Program, axes: &Axes, names: &Names) -> crate::Result<Built> {
    let graph = Graph::new(names.all());
    let given: Vec<_> =
        names.inputs.iter().zip(&program.values).map(|(name, input)| graph.named(name, input.dtype)).collect();
    let mut sizes = Sizes::new(&graph, axes.list.iter().map(|axis| (&axis.sizes, given[axis.place[0]], axis.place[1])));
    let guards = axes.list.iter().filter_map(|axis| Some((axis.place[0], guard(given[axis.place[0]], axis)?)));
    let guards: Vec<_> = guards.collect();
    let mut wires: Vec<Lowered<'_>> = Vec::new();
    for (number, value) in program.values.iter().enumerate() {
        let wire = match &value.source {
            Source::Input => {
                let own = guards.iter().filter(|(input, _)| *input == number);
                Ok(own.fold(given[number].cast(carried_as(value.dtype)), |x, &(_, zero)| guarded(x, zero)))
            }
            Source::Constant(arrays) => constants::lower(arrays, value, &sizes, names),
            Source::Step(Step { origin, form, offset, inputs }) => {
                let wires: Vec<_> = inputs.iter().map(|&input| &wires[input]).collect();
                let inputs: Vec<_> = inputs.iter().map(|&input| &program.values[input]).collect();
                let op = Op { graph: &graph, sizes: sizes.near(&inputs, &wires), wires, inputs, output: value, offset };
                let wire = op.lower(form).map_err(|deed| refused_at(*origin, deed))?;
                let wire = if needs_rounding(form, value.dtype) { wire.cast(value.dtype) } else { wire };
                sizes.learn(value, wire);
                Ok(wire.cast(carried_as(value.dtype)))
            }
        };
        wires.push(wire);
    }
    let inputs = names.inputs.iter().zip(&program.values).map(|(name, input)| describe(name, input, axes));
    let outputs = names.outputs.iter().zip(&program.outputs).map(|(name, &number)| {
        let wire = wires[number].clone().map_err(|deed| refused(format_args!("the output `{name}` {deed}")))?;
        // An output may depend on an input's size and not on its values.
        let missed = guards.iter().filter(|(input, _)| !is_computed_from(program, number, *input));
        let wire = missed.fold(wire, |x, &(_, zero)| guarded(x, zero));
        Ok((wire.cast(program.values[number].dtype), describe(name, &program.values[number], axes)))
    });
    Ok(graph.finish(inputs.collect(), outputs.collect::<crate::Result<_>>()?))
}

/// A zero from a node that fails if the input's axis is outside its range. ONNX has no assertion but an index.
fn guard<'g>(input: Wire<'g>, axis: &Axis) -> Option<Wire<'g>> {
    let ((least, most), size) = (axis.range.clone()?.into_inner(), input.size(axis.place[1]));
    let is_outside = size.is("Less", least as i64).binary("Or", size.is("Greater", most as i64));
    let zero = input.graph.integers(&[0]).take(0, is_outside.numeric());
    input.graph.label(zero, format!("{} must be from {least} to {most}", axis.name));
    Some(zero)
}

/// `x`, by way of a [`guard`].
fn guarded<'g>(x: Wire<'g>, zero: Wire<'g>) -> Wire<'g> {
    (x.numeric() - zero.cast(x.dtype.computed_as())).cast(x.dtype)
}

fn is_computed_from(program: &Program, value: usize, input: usize) -> bool {
    let mut reached = Vec::new();
    for (number, Value { source, .. }) in program.values[..=value].iter().enumerate() {
        let through = matches!(source, Source::Step(step) if step.inputs.iter().any(|&earlier| reached[earlier]));
        reached.push(number == input || through);
    }
    reached[value]
}

fn describe(name: &str, value: &Value, axes: &Axes) -> ValueInfo {
    let dimension = |sizes: &Series| Dimension {
        dim_value: sizes.fixed(),
        dim_param: axes.list.iter().find(|axis| axis.sizes == *sizes).map(|axis| axis.name.clone()),
    };
    let shape = proto::Shape { dim: value.dims.iter().map(dimension).collect() };
    let tensor_type = proto::TensorType { elem_type: proto::data_type(value.dtype), shape };
    ValueInfo { name: name.to_owned(), of_type: proto::Type { tensor_type } }
}
