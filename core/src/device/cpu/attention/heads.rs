//! The heads of an array `[batch, heads, time, features]`, as matrices.

use super::super::gemm::{Gemm, Mat, MatMut};
use crate::Result;
use crate::device::{Array, Layout};

/// One head of one item of the batch.
pub(super) fn head<T: Gemm>(array: &Array, at: [usize; 2]) -> Mat<'_, T> {
    let layout @ Layout { dims, strides, .. } = array.layout();
    let values = if dims.count() == 0 { &[] } else { &array.storage()[layout.position(&at)..] };
    Mat::new(values, dims[2], dims[3], strides[2], strides[3])
}

/// A new array that is written one head at a time.
pub(super) struct Heads {
    stored: Array,
    /// Whether it is stored as `[batch, time, heads, features]`.
    side_by_side: bool,
}

impl Heads {
    /// The heads lie as those of `source` do. So if they were split from one axis, joining them again copies nothing.
    pub fn like(source: &Array, features: usize) -> Result<Heads> {
        let Layout { mut dims, strides, .. } = *source.layout();
        let side_by_side = strides[1] < strides[2];
        if side_by_side {
            dims.swap(1, 2);
        }
        Ok(Heads { stored: Array::stale(source.dtype(), dims.with(3, features))?, side_by_side })
    }

    /// Every head of every item, in order.
    pub fn matrices<T: Gemm>(&mut self) -> Vec<MatMut<'_, T>> {
        let dims = *self.stored.dims();
        let (grid, time) =
            if self.side_by_side { ([dims[0], dims[2]], dims[1]) } else { ([dims[0] * dims[1], 1], dims[2]) };
        MatMut::new(self.stored.values_mut(), grid[0] * time, grid[1] * dims[3]).grid(grid, [time, dims[3]])
    }

    pub fn into_array(self) -> Array {
        if self.side_by_side { self.stored.view(self.stored.layout().permuted(&[0, 2, 1, 3])) } else { self.stored }
    }
}
