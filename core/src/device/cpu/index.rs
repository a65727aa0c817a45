//! Reading and adding at indices that a tensor holds.

use super::math::Lane;
use super::{cast, chunk_len, threads};
use crate::Result;
use crate::device::{Array, DType, Dims, with_float, with_width};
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
    let (array, (_, size, inner)) = (array.contiguous()?, array.dims().around(axis));
    let mut result = Array::stale(array.dtype(), array.dims().with(axis, indices.len()))?;
    if result.dims().count() > 0 {
        let rows = chunk_len(result.dims().count() / inner, inner);
        with_width!(array.dtype(), T => {
            let values = array.values::<T>();
            threads::for_each_chunk(result.values_mut::<T>(), rows * inner, |chunk, out| {
                for (row, out) in (chunk * rows..).zip(out.chunks_exact_mut(inner)) {
                    let source = row / indices.len() * size + indices[row % indices.len()] as usize;
                    out.copy_from_slice(&values[source * inner..][..inner]);
                }
            });
        });
    }
    Ok(result)
}

/// The transpose of [`index_select`]: zeros of sizes `dims`, with each entry of `parts` added at its index.
pub(crate) fn index_add(parts: &Array, axis: usize, indices: &[i64], dims: Dims) -> Result<Array> {
    fn run<T: Lane>(parts: &[T], indices: &[i64], size: usize, inner: usize, sums: &mut [T]) {
        for (row, part) in parts.chunks_exact(inner.max(1)).enumerate() {
            let target = row / indices.len() * size + indices[row % indices.len()] as usize;
            sums[target * inner..].iter_mut().zip(part).for_each(|(sum, &part)| *sum += part);
        }
    }
    let (parts, (_, size, inner)) = (parts.contiguous()?, dims.around(axis));
    let mut result = Array::full(parts.dtype(), dims, 0.0)?;
    with_float!(parts.dtype(), T => run::<T>(parts.values(), indices, size, inner, result.values_mut()));
    Ok(result)
}
