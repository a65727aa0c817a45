//! Clipping and scaling a model's gradient. To add two, see [`Gradient::accumulate`].

use super::Range;
use crate::adjoint::{Adjoint, Differentiable, Gradient, Leaf, scatter};
use crate::device::{Comparison, DType, Device, Reduction, cpu};
use crate::graph::{AnyTensor, accumulate, no_grad};
use crate::nn::Module;
use crate::nn::visit::each_place;
use crate::number::table;
use crate::rules::{Over, apply, extreme};
use crate::{Scalar, Tensor};
use smallvec::SmallVec;

/// A constant gradient for each place of a model, or `None` where there is nothing to step.
pub(crate) type Paired = SmallVec<[Option<AnyTensor>; 8]>;

/// Lines a gradient up with its model. A tied parameter has its sum in its first place.
#[track_caller]
pub(crate) fn paired<M: Module + Differentiable>(action: &str, model: &M, grads: &M::Gradient) -> Paired {
    let mut parts = Paired::new();
    grads.clone().into_adjoint().leaves(&mut |leaf| {
        if let Leaf::Tensor(slot) = leaf {
            parts.push(slot.sum().map(AnyTensor::detach));
        }
    });
    if let Err(fault) = line_up(model, &mut parts) {
        panic!("{action}: {fault}");
    }
    parts
}

fn line_up(model: &dyn Module, parts: &mut Paired) -> Result<(), String> {
    const OTHER: &str = "this gradient was taken for another model";
    let (mut place, mut fault, mut first_places) = (0, None, Vec::<(u64, usize)>::new());
    each_place(model, |path, param| {
        place += 1;
        let Some(part) = parts.get_mut(place - 1) else { return };
        if let Some(given) = part.as_ref().map(AnyTensor::dims).filter(|given| *given != param.value.dims()) {
            fault = Some(format!(
                "`{path}` has shape {:?}, but its gradient has shape {given:?}; {OTHER}",
                param.value.dims()
            ));
        }
        if let Some(given) = part.as_ref().map(AnyTensor::device).filter(|&given| given != param.value.device()) {
            fault = Some(format!(
                "`{path}` is on {}, but its gradient is on {given}; take the gradient after moving the model",
                param.value.device()
            ));
        }
        if param.holder.is_frozen() || fault.is_some() {
            *part = None;
        } else if param.holder.is_tied() {
            match first_places.iter().find(|(id, _)| *id == param.holder.id()) {
                Some(&(_, first)) => part.take().into_iter().for_each(|part| accumulate(&mut parts[first], part)),
                None => first_places.push((param.holder.id(), place - 1)),
            }
        }
    });
    if place != parts.len() {
        return Err(format!("the model has {place} parameters, but there are {} gradients; {OTHER}", parts.len()));
    }
    fault.map_or(Ok(()), Err)
}

fn rebuilt<M: Differentiable>(model: &M, parts: Paired, change: impl Fn(&AnyTensor) -> AnyTensor) -> M::Gradient {
    let mut adjoint = model.blank();
    no_grad(|| scatter(&mut adjoint, parts.iter().map(|part| part.as_ref().map(&change))));
    Gradient::from_adjoint(adjoint)
}

/// The sum of squares, in `f64` so that a large `f32` gradient does not overflow.
fn squared_length(tensor: &AnyTensor) -> AnyTensor {
    fn sum<T: Copy + Into<f64>>(values: &[T]) -> f64 {
        let mut lanes = [0.0; 16];
        for chunk in values.chunks(lanes.len()) {
            lanes.iter_mut().zip(chunk).for_each(|(lane, &value)| *lane += value.into() * value.into());
        }
        lanes.iter().sum()
    }
    if !tensor.device().has_f64() {
        return length(tensor).on(Device::CPU).cast(DType::F64).square();
    }
    if !tensor.device().is_cpu() {
        return tensor.cast(DType::F64).square().sum_to(&[].into());
    }
    let wide = tensor.cast(tensor.dtype().computed_as());
    let total = match (wide.dtype(), &*wide.read("the length of a gradient")) {
        (DType::F32, array) => array.as_slice::<f32>().map_or_else(|| sum(&cpu::to_vec::<f32>(array)), sum),
        (_, array) => array.as_slice::<f64>().map_or_else(|| sum(&cpu::to_vec::<f64>(array)), sum),
    };
    AnyTensor::constant(Device::CPU, DType::F64, [].into(), total)
}

/// The length in `f32`, for a GPU that has no `f64`. Measuring in units of the largest element avoids overflow.
fn length(tensor: &AnyTensor) -> AnyTensor {
    let sizes = apply(table::Abs, [&tensor.cast(DType::F32)]);
    if sizes.dims().count() == 0 {
        return sizes.scalar_like(0.0);
    }
    // A GPU may divide by way of a reciprocal, which must not underflow.
    let unit = extreme(&sizes, Over::all(sizes.rank()), Reduction::Max).run().clamp(1e-30, 1e30);
    (sizes / &unit).square().sum_to(&[].into()).sqrt() * unit
}

/// Scales a gradient down so that its length over all parameters is at most `max_norm`, and returns its length before.
///
/// The model says which parameters are tied, as their gradients add before they are measured. A length that is not
/// finite is returned with the gradient unchanged: test for it, and skip the step. The length is a tensor on the
/// model's device, so a GPU does not wait unless it is read.
///
/// # Panics
/// If `max_norm` is negative or NaN, or the gradient is another model's.
#[track_caller]
pub fn clip_grad_norm<M: Module + Differentiable>(model: &M, grads: &mut M::Gradient, max_norm: f64) -> Scalar<f64> {
    assert!(max_norm >= 0.0, "clip_grad_norm: the limit must be at least 0, not {max_norm}");
    let parts = paired("clip_grad_norm", model, grads);
    let device = parts.iter().flatten().next().map_or_else(Device::default, AnyTensor::device);
    let dtype = if device.has_f64() { DType::F64 } else { DType::F32 };
    let number = |value| AnyTensor::constant(device, dtype, [].into(), value);
    let norm = match dtype {
        DType::F64 => {
            parts.iter().flatten().fold(number(0.0), |sum, part| sum + squared_length(part).on(device)).sqrt()
        }
        _ => {
            parts.iter().flatten().fold(number(0.0), |sum, part| apply(table::Hypot, [&sum, &length(part).on(device)]))
        }
    };
    let is_finite = norm.compare(Comparison::Less, &number(f64::INFINITY));
    let factor = (max_norm / (&norm + 1e-6)).clamp(0.0, 1.0).choose(&is_finite, &number(1.0));
    // Where it costs no wait to know, a factor of 1 is not applied.
    if !device.is_cpu() || factor.read("clip_grad_norm").element::<f64>(&[]) < 1.0 {
        *grads = rebuilt(model, parts, |part| scaled(part, &factor.on(part.device())));
    }
    Tensor::from_raw(norm.cast(DType::F64))
}

/// Clamps each element of a gradient to lie between `-limit` and `limit`. Those of tied parameters add first.
///
/// # Panics
/// If `limit` is negative or NaN, or the gradient is another model's.
#[track_caller]
pub fn clip_grad_value<M: Module + Differentiable>(model: &M, grads: &mut M::Gradient, limit: f64) {
    assert!(limit >= 0.0, "clip_grad_value: the limit must be at least 0, not {limit}");
    *grads = rebuilt(model, paired("clip_grad_value", model, grads), |part| part.clamp(-limit, limit));
}

/// Multiplies a gradient by a number, as to turn a sum over batches into a mean.
///
/// # Panics
/// If `factor` is negative or not finite.
#[track_caller]
pub fn scale_grads<G: Gradient>(grads: &mut G, factor: f64) {
    Range::NotNegative.check("scale_grads: the factor", factor);
    let mut adjoint = grads.clone().into_adjoint();
    adjoint.leaves(&mut |leaf| match leaf {
        Leaf::Number(number) => *number *= factor,
        Leaf::Tensor(slot) => {
            if let Some(part) = slot.sum().map(|part| {
                scaled(part, &AnyTensor::constant(part.device(), part.dtype().computed_as(), [].into(), factor))
            }) {
                *slot = Some(part).into();
            }
        }
    });
    *grads = G::from_adjoint(adjoint);
}

/// A half type could not hold a small factor, so the product is made in `f32`.
fn scaled(part: &AnyTensor, factor: &AnyTensor) -> AnyTensor {
    let wide = part.dtype().computed_as();
    (part.cast(wide) * factor.cast(wide)).cast(part.dtype())
}
