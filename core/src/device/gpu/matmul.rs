//! Matrix products, as one kind of launch.

use crate::Result;
use crate::device::{Array, Backend, Dims, Layout};

pub(in crate::device) trait Multiplies: Backend {
    /// Fills a contiguous array with `left @ right + bias`. Leading axes broadcast, and so does the bias.
    fn multiply(&self, out: &Array, left: &Array, right: &Array, bias: Option<&Array>) -> Result<()>;
}

pub(in crate::device) fn matrix_product(
    gpu: &impl Multiplies,
    operands: [&Array; 2],
    transposed: [bool; 2],
    bias: Option<&Array>,
) -> Result<Array> {
    let [left, right] =
        [0, 1].map(|side| if transposed[side] { operands[side].clone().transposed() } else { operands[side].clone() });
    matmul(gpu, &left, &right, bias, Dims::default())
}

pub(in crate::device) fn matmul(
    gpu: &impl Multiplies,
    left: &Array,
    right: &Array,
    bias: Option<&Array>,
    batch: Dims,
) -> Result<Array> {
    let from_end = |array: &Array, back: usize| array.dims()[array.dims().len() - back];
    let out =
        left.fresh(left.dtype(), batch.iter().copied().chain([from_end(left, 2), from_end(right, 1)]).collect())?;
    gpu.multiply(&out, left, right, bias)?;
    Ok(out)
}

/// The rows, depth and columns of a product, and its operands with the leading axes of `out`.
pub(in crate::device) fn lined_up(out: &Array, left: &Array, right: &Array) -> ([usize; 3], [Array; 2]) {
    let (dims, row_axis) = (*out.dims(), out.dims().len() - 2);
    let ([rows, columns], [_, depth]) = (last_two(&dims), last_two(left.dims()));
    (
        [rows, depth, columns],
        [left.expanded(dims.with(row_axis + 1, depth)), right.expanded(dims.with(row_axis, depth))],
    )
}

/// The leading axes of a stack of matrices.
pub(in crate::device) fn batch_of(layout: &Layout) -> Layout {
    let end = layout.dims.len() - 2;
    Layout { dims: layout.dims[..end].into(), strides: layout.strides[..end].into(), offset: layout.offset }
}

pub(in crate::device) fn last_two(values: &Dims) -> [usize; 2] {
    *values.last_chunk().expect("a matrix has two axes")
}
