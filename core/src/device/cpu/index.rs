//! Reading and adding at indices that a tensor holds.

use super::reduce::Reducible;
use super::{chunk_len, threads};
use crate::Result;
use crate::device::{Array, Dims, with_number, with_width};

pub(crate) fn index_select(array: &Array, axis: usize, indices: &Array) -> Result<Array> {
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
    let mut result = Array::stale(array.dtype(), array.dims().with(axis, indices.dims().count()))?;
    if result.dims().count() > 0 {
        with_width!(array.dtype(), T => run::<T>(array.values(), indices.values(), size, inner, result.values_mut()));
    }
    Ok(result)
}

pub(crate) fn index_add(parts: &Array, axis: usize, indices: &Array, dims: Dims) -> Result<Array> {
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
        with_number!(parts.dtype(), T => run::<T>(parts.values(), indices.values(), size, inner, result.values_mut()));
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

pub(crate) fn gather(array: &Array, axis: usize, indices: &Array) -> Result<Array> {
    let (array, mut result) = (array.contiguous()?, Array::stale(array.dtype(), *indices.dims())?);
    with_width!(array.dtype(), T => {
        let (values, out) = (array.values::<T>(), result.values_mut::<T>());
        for_each_address(indices, axis, array.dims()[axis], |own, address| out[own] = values[address]);
    });
    Ok(result)
}

pub(crate) fn scatter_add(parts: &Array, axis: usize, indices: &Array, size: usize) -> Result<Array> {
    let (parts, mut result) = (parts.contiguous()?, Array::full(parts.dtype(), parts.dims().with(axis, size), 0.0)?);
    with_number!(parts.dtype(), T => {
        let (parts, sums) = (parts.values::<T>(), result.values_mut::<T>());
        for_each_address(indices, axis, size, |own, address| sums[address] = sums[address].plus(parts[own]));
    });
    Ok(result)
}
