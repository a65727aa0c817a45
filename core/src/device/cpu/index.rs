//! Reading and adding at indices that a tensor holds.

use super::reduce::Reducible;
use super::{cast, chunk_len, threads};
use crate::Result;
use crate::device::{Array, DType, Dims, with_number, with_width};
use crate::error::ensure;

/// The indices as contiguous `i64`, each checked against the size of the axis that it addresses.
pub(crate) fn checked_indices(indices: &Array, size: usize, what: &str) -> Result<Array> {
    let indices = cast(indices, DType::I64)?.contiguous()?;
    for (flat, &index) in indices.values::<i64>().iter().enumerate() {
        ensure!(
            usize::try_from(index).is_ok_and(|index| index < size),
            "{what} {index} at position {:?} is out of range for an axis of size {size}",
            indices.layout().unravel(flat)
        );
    }
    Ok(indices)
}

/// The entries of an axis at checked indices, in their order.
pub(crate) fn index_select(array: &Array, axis: usize, indices: &[i64]) -> Result<Array> {
    fn run<T: Copy + Send + Sync>(values: &[T], indices: &[i64], size: usize, inner: usize, out: &mut [T]) {
        let rows = chunk_len(out.len() / inner, inner);
        threads::for_each_chunk(out, rows * inner, |chunk, mut out| {
            let first = chunk * rows;
            let mut indices_left = &indices[first % indices.len()..];
            for block in values.chunks_exact(size * inner).skip(first / indices.len()) {
                let Some(part) = out.split_off_mut(..out.len().min(indices_left.len() * inner)) else { break };
                if inner == 1 {
                    part.iter_mut().zip(indices_left).for_each(|(slot, &index)| *slot = block[index as usize]);
                } else {
                    for (row, &index) in part.chunks_exact_mut(inner).zip(indices_left) {
                        row.copy_from_slice(&block[index as usize * inner..][..inner]);
                    }
                }
                if out.is_empty() {
                    break;
                }
                indices_left = indices;
            }
        });
    }
    let (array, (_, size, inner)) = (array.contiguous()?, array.dims().around(axis));
    let mut result = Array::stale(array.dtype(), array.dims().with(axis, indices.len()))?;
    if result.dims().count() > 0 {
        with_width!(array.dtype(), T => run::<T>(array.values(), indices, size, inner, result.values_mut()));
    }
    Ok(result)
}

/// The transpose of [`index_select`]: zeros of sizes `dims`, with each entry of `parts` added at its index.
pub(crate) fn index_add(parts: &Array, axis: usize, indices: &[i64], dims: Dims) -> Result<Array> {
    fn run<T: Reducible>(parts: &[T], indices: &[i64], size: usize, inner: usize, sums: &mut [T]) {
        for (sums, parts) in sums.chunks_exact_mut(size * inner).zip(parts.chunks_exact(indices.len() * inner)) {
            for (part, &index) in parts.chunks_exact(inner).zip(indices) {
                sums[index as usize * inner..].iter_mut().zip(part).for_each(|(sum, &part)| *sum = sum.plus(part));
            }
        }
    }
    let (parts, (_, size, inner)) = (parts.contiguous()?, dims.around(axis));
    let mut result = Array::full(parts.dtype(), dims, 0.0)?;
    if parts.dims().count() > 0 {
        with_number!(parts.dtype(), T => run::<T>(parts.values(), indices, size, inner, result.values_mut()));
    }
    Ok(result)
}

/// Calls `visit` with the flat position of each checked index, and that of the element which it addresses in an
/// array whose `axis` has `size` entries.
#[inline]
fn for_each_address(indices: &Array, axis: usize, size: usize, mut visit: impl FnMut(usize, usize)) {
    let (_, len, inner) = indices.dims().around(axis);
    for (row, indices) in indices.values::<i64>().chunks_exact(inner.max(1)).enumerate() {
        let block = row / len * size;
        for (column, &index) in indices.iter().enumerate() {
            visit(row * inner + column, (block + index as usize) * inner + column);
        }
    }
}

/// One element for each checked index, which replaces its own position along `axis`.
pub(crate) fn gather(array: &Array, axis: usize, indices: &Array) -> Result<Array> {
    let (array, mut result) = (array.contiguous()?, Array::stale(array.dtype(), *indices.dims())?);
    with_width!(array.dtype(), T => {
        let (values, out) = (array.values::<T>(), result.values_mut::<T>());
        for_each_address(indices, axis, array.dims()[axis], |own, address| out[own] = values[address]);
    });
    Ok(result)
}

/// The transpose of [`gather`]: zeros whose axis has `size` entries, with each element of `parts` added at its index.
pub(crate) fn scatter_add(parts: &Array, axis: usize, indices: &Array, size: usize) -> Result<Array> {
    let (parts, mut result) = (parts.contiguous()?, Array::full(parts.dtype(), parts.dims().with(axis, size), 0.0)?);
    with_number!(parts.dtype(), T => {
        let (parts, sums) = (parts.values::<T>(), result.values_mut::<T>());
        for_each_address(indices, axis, size, |own, address| sums[address] = sums[address].plus(parts[own]));
    });
    Ok(result)
}
