//! Every kernel, on whichever device its operands are. What all devices would do alike is done here.

pub(crate) use super::backend::*;

use super::{Arithmetic, Array, Check, Convolution, DType, Device, Dims, Element, Expression, Patch, Reduction, Role};
use super::{backend, cpu};
use crate::{Error, Result};
use std::cmp::Reverse;

fn converted(backend: &dyn Backend, array: &Array, dtype: DType) -> Result<Array> {
    let result = array.fresh(dtype, *array.dims())?;
    backend.write(&result, array);
    Ok(result)
}

/// A row-major array of one value.
pub(crate) fn full<E: Element>(device: Device, dims: Dims, value: E) -> Result<Array> {
    let Some(backend) = device.0 else { return Array::from_fn(dims, |_| value) };
    let result = Array::stale_on(device, E::DTYPE, dims)?;
    backend.write(&result, &Array::scalar(device, value));
    Ok(result)
}

/// A row-major copy in storage of its own.
pub(crate) fn copy(array: &Array) -> Result<Array> {
    array.device().0.map_or_else(|| indirect!(cpu::copy, array), |backend| converted(backend, array, array.dtype()))
}

/// Converts as `as` does. Integers pass through `i64`, so they keep every digit.
pub(crate) fn cast(array: &Array, dtype: DType) -> Result<Array> {
    match array.device().0.filter(|_| array.dtype() != dtype) {
        Some(backend) => converted(backend, array, dtype),
        None => indirect!(cpu::cast, array, dtype),
    }
}

/// Overwrites the entries `start`, `start + step`, .. of an axis of a writable array.
pub(crate) fn write_slice(target: &mut Array, part: &Array, axis: usize, start: usize, step: usize) {
    match target.device().0 {
        Some(backend) => {
            backend.write(&target.view(target.layout().sliced(axis, start, part.dims()[axis], step)), part)
        }
        None => indirect!(cpu::write_slice, target, part, axis, start, step),
    }
}

/// Joins arrays along an axis, into a result of sizes `dims`.
pub(crate) fn concat(parts: &[Array], axis: usize, dims: Dims) -> Result<Array> {
    let (mut result, mut start) = (parts[0].fresh(parts[0].dtype(), dims)?, 0);
    for part in parts {
        write_slice(&mut result, part, axis, start, 1);
        start += part.dims()[axis];
    }
    Ok(result)
}

/// Zeros around a part. The CPU writes them only if something reads them.
pub(crate) fn zeros_around(patch: Patch) -> Result<Array> {
    if patch.part.device().is_cpu() {
        return Array::deferred(patch, cpu::write_among_zeros);
    }
    let mut result = patch.part.filled(patch.dims, 0.0)?;
    write_slice(&mut result, &patch.part, patch.axis, patch.start, patch.step);
    Ok(result)
}

/// `sum += part`, for float arrays of equal sizes. The CPU takes half floats only if `part` is zeros around a patch.
pub(crate) fn add_assign(sum: &mut Array, part: &Array) -> Result<()> {
    let Some(backend) = sum.device().0 else { return indirect!(cpu::add_assign, sum, part) };
    *sum = backend.add(sum, part)?;
    Ok(())
}

/// See [`Backend::map`]. The CPU has loops of its own, so the inputs are on a GPU.
pub(crate) fn map(
    expression: &'static Expression,
    dims: Dims,
    inputs: &[&Array],
    outputs: &[Option<Array>],
) -> Result<()> {
    inputs[0].device().0.expect("the device is a GPU").map(expression, dims, inputs, outputs)
}

/// See [`Backend::attention_weights`]. The CPU never stores all the scores, so they are on a GPU.
pub(crate) fn attention_weights(scores: &Array, diagonal: Option<isize>) -> Result<Array> {
    scores.device().0.expect("the device is a GPU").attention_weights(scores, diagonal)
}

/// The pointwise op of this name on `i64`.
pub(crate) fn integer_op(name: &str, dims: Dims, inputs: &[&Array]) -> Result<Array> {
    let op = match name {
        "neg" => Arithmetic::Neg,
        "abs" => Arithmetic::Abs,
        "add" => Arithmetic::Add,
        "sub" => Arithmetic::Sub,
        "mul" => Arithmetic::Mul,
        "maximum" => Arithmetic::Maximum,
        "minimum" => Arithmetic::Minimum,
        "div" => Arithmetic::Div,
        "rem" => Arithmetic::Rem,
        _ => return Err(Error::Invalid("it needs floats; `cast` the tensor first".to_owned())),
    };
    let (a, b) = (inputs[0], inputs[inputs.len() - 1]);
    if matches!(op, Arithmetic::Div | Arithmetic::Rem) && !dims.contains(&0) {
        return integer_arithmetic(op, dims, a, &checked(b, Check::Divisor)?);
    }
    integer_arithmetic(op, dims, a, b)
}

/// Refuses totals, computed as `i64`, that the narrower integer type `dtype` cannot hold.
#[inline]
pub(crate) fn ensure_fits(totals: Array, dtype: DType) -> Result<Array> {
    if totals.dtype() == DType::I64 && dtype != DType::I64 { checked(&totals, Check::Fits(dtype)) } else { Ok(totals) }
}

/// Reduces the given axes, which are in ascending order, and keeps each with size 1.
pub(crate) fn reduce(array: &Array, axes: &[usize], reduction: Reduction) -> Result<Array> {
    reduce_to(array, axes, reduction, axes.iter().fold(*array.dims(), |kept, &axis| kept.with(axis, 1)))
}

/// [`reduce`], with the result given the sizes `result`.
pub(crate) fn reduce_to(array: &Array, axes: &[usize], reduction: Reduction, result: Dims) -> Result<Array> {
    if !array.is_contiguous() {
        // A permuted array is reduced as it lies, and only the result is permuted back.
        let mut order: Dims = (0..array.dims().len()).collect();
        order.sort_by_key(|&axis| Reverse(array.layout().strides[axis]));
        let stored = array.view(array.layout().permuted(&order));
        if stored.is_contiguous() {
            let stored_axes: Dims = (0..order.len()).filter(|&axis| axes.contains(&order[axis])).collect();
            let (totals, mut back) = (reduce(&stored, &stored_axes, reduction)?, order);
            order.iter().enumerate().for_each(|(to, &from)| back[from] = to);
            return totals.view(totals.layout().permuted(&back)).contiguous()?.into_reshaped(result);
        }
    }
    let dims = array.dims();
    // Each run of neighbouring axes is one pass. The last goes first, as its elements lie closest.
    let mut partial = array.contiguous()?;
    let mut outer_rank = dims.len();
    let mut inner = 1;
    for run in axes.chunk_by(|a, b| a + 1 == *b).rev() {
        let (first, end) = (run[0], run[run.len() - 1] + 1);
        inner *= dims[end..outer_rank].iter().product::<usize>();
        outer_rank = first;
        let extent = [dims[..first].iter().product(), dims[first..end].iter().product(), inner];
        partial = reduce_middle(partial, extent, reduction)?;
    }
    partial.into_reshaped(result)
}

/// [`backend::convolve`], for any sizes.
pub(crate) fn convolve(sizes: &Convolution, role: Role, operands: [&Array; 2], bias: Option<&Array>) -> Result<Array> {
    let dims = Dims::from(sizes.sizes(role));
    if !dims.contains(&0) && !operands.iter().any(|operand| operand.dims().contains(&0)) {
        return backend::convolve(sizes, role, operands, bias);
    }
    let Some(bias) = bias else { return operands[0].filled(dims, 0.0) };
    copy(&bias.reshaped([dims[1], 1, 1].into())?.expanded(dims))
}
