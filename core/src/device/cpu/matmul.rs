//! Batched matrix products of arrays.

use super::gemm::{Gemm, Mat, MatMut, Write, gemm};
use super::{chunk_len, threads};
use crate::Result;
use crate::device::{Array, Dims, Layout, with_float};

/// The last two axes of an array, starting at a position in its storage.
#[inline(always)]
fn matrix<T: Gemm>(array: &Array, position: usize) -> Mat<'_, T> {
    let (Layout { dims, strides, .. }, row) = (array.layout(), array.dims().len() - 2);
    // Only an empty matrix can start past the end.
    Mat::new(
        array.storage().get(position..).unwrap_or_default(),
        dims[row],
        dims[row + 1],
        strides[row],
        strides[row + 1],
    )
}

pub(crate) fn matrix_product(operands: [&Array; 2], transposed: [bool; 2], bias: Option<&Array>) -> Result<Array> {
    let [rows, columns] =
        [operands[0].dims()[usize::from(transposed[0])], operands[1].dims()[usize::from(!transposed[1])]];
    let mut result = Array::stale(operands[0].dtype(), [rows, columns].into())?;
    let copy = bias.filter(|bias| !bias.is_contiguous()).map(Array::contiguous).transpose()?;
    with_float!(result.dtype(), T => {
        let write = copy.as_ref().or(bias).map_or(Write::Overwrite, |bias| Write::Bias(bias.values::<T>()));
        let (a, b) = (matrix(operands[0], operands[0].layout().offset), matrix(operands[1], operands[1].layout().offset));
        let (a, b) = (if transposed[0] { a.transposed() } else { a }, if transposed[1] { b.transposed() } else { b });
        gemm(MatMut::new(result.values_mut(), rows, columns), write, a, b);
    });
    Ok(result)
}

pub(crate) fn matmul(left: &Array, right: &Array, bias: Option<&Array>, batch: Dims) -> Result<Array> {
    let from_end = |array: &Array, back: usize| array.dims()[array.dims().len() - back];
    let (rows, depth, columns) = (from_end(left, 2), from_end(left, 1), from_end(right, 1));
    let with_matrix = |rows, columns| batch.iter().copied().chain([rows, columns]).collect();
    let mut result = Array::stale(left.dtype(), with_matrix(rows, columns))?;
    if result.dims().count() == 0 {
        return Ok(result);
    }
    let bias = bias.map(Array::contiguous).transpose()?;
    with_float!(left.dtype(), T => {
        let write = || bias.as_ref().map_or(Write::Overwrite, |bias| Write::Bias(bias.values::<T>()));
        let product = |out: &mut [T], at: [usize; 2]| {
            gemm(MatMut::new(out, rows, columns), write(), matrix(left, at[0]), matrix(right, at[1]));
        };
        if batch.count() == 1 {
            product(result.values_mut(), [left.layout().offset, right.layout().offset]);
        } else {
            let layouts = [(left, rows, depth), (right, depth, columns)]
                .map(|(array, rows, columns)| array.layout().expanded(with_matrix(rows, columns)));
            let order = Layout::row_major(batch);
            // A vector unit does about 16 multiply-adds in the time that it streams one addition.
            let per_task = chunk_len(batch.count(), (rows * columns).saturating_mul(depth.div_ceil(16).max(1)));
            threads::for_each_chunk(result.values_mut(), per_task * rows * columns, |task, out| {
                for (item, out) in (task * per_task..).zip(out.chunks_exact_mut(rows * columns)) {
                    let index = order.unravel(item);
                    product(out, layouts.each_ref().map(|layout| layout.position(&index)));
                }
            });
        }
    });
    Ok(result)
}
