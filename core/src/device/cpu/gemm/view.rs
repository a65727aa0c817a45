//! Matrix views. Their constructors hold the proofs that the kernels' pointer arithmetic rests on.

use std::marker::PhantomData;
use std::ops::Range;

/// A read-only matrix with any strides, zero included.
#[derive(Clone, Copy)]
pub(crate) struct Mat<'a, T> {
    pub(super) ptr: *const T,
    pub(super) rows: usize,
    pub(super) cols: usize,
    pub(super) row_stride: usize,
    pub(super) col_stride: usize,
    borrow: PhantomData<&'a [T]>,
}

// SAFETY: it is a shared borrow of a slice.
unsafe impl<T: Sync> Send for Mat<'_, T> {}
// SAFETY: as above.
unsafe impl<T: Sync> Sync for Mat<'_, T> {}

impl<'a, T> Mat<'a, T> {
    /// The matrix whose cell `(i, j)` is `data[i * row_stride + j * col_stride]`. Panics if a cell is outside `data`.
    #[inline]
    #[track_caller]
    pub(crate) fn new(data: &'a [T], rows: usize, cols: usize, row_stride: usize, col_stride: usize) -> Self {
        if rows > 0 && cols > 0 {
            let last = (rows - 1).saturating_mul(row_stride).saturating_add((cols - 1).saturating_mul(col_stride));
            if last >= data.len() {
                does_not_fit([rows, cols], [row_stride, col_stride], data.len());
            }
        }
        // The check says nothing of a stride that is never taken. Calling it 1 suits every kernel.
        let row_stride = if rows > 1 { row_stride } else { 1 };
        let col_stride = if cols > 1 { col_stride } else { 1 };
        Self { ptr: data.as_ptr(), rows, cols, row_stride, col_stride, borrow: PhantomData }
    }

    #[inline(always)]
    pub(crate) fn transposed(self) -> Self {
        Self { rows: self.cols, cols: self.rows, row_stride: self.col_stride, col_stride: self.row_stride, ..self }
    }

    /// The address of a cell. It is valid to read if the cell is in the matrix.
    #[inline(always)]
    pub(super) fn at(&self, row: usize, col: usize) -> *const T {
        self.ptr.wrapping_add(row * self.row_stride + col * self.col_stride)
    }

    #[inline(always)]
    pub(crate) fn block(self, rows: Range<usize>, cols: Range<usize>) -> Self {
        assert!(rows.end <= self.rows && cols.end <= self.cols);
        Self { ptr: self.at(rows.start, cols.start), rows: rows.len(), cols: cols.len(), ..self }
    }
}

/// A matrix to write to. Each row is contiguous, and no two rows overlap.
pub(crate) struct MatMut<'a, T> {
    pub(super) ptr: *mut T,
    pub(super) rows: usize,
    pub(super) cols: usize,
    pub(super) row_stride: usize,
    borrow: PhantomData<&'a mut [T]>,
}

// SAFETY: it is an exclusive borrow of its cells.
unsafe impl<T: Send> Send for MatMut<'_, T> {}
// SAFETY: through a shared reference only unsafe code reaches the cells, and it keeps the threads' blocks apart.
unsafe impl<T: Send> Sync for MatMut<'_, T> {}

impl<'a, T> MatMut<'a, T> {
    /// A row-major matrix at the start of `data`. Panics if `data` is too short.
    #[inline]
    #[track_caller]
    pub(crate) fn new(data: &'a mut [T], rows: usize, cols: usize) -> Self {
        if rows.saturating_mul(cols) > data.len() {
            does_not_fit([rows, cols], [cols, 1], data.len());
        }
        Self { ptr: data.as_mut_ptr(), rows, cols, row_stride: cols, borrow: PhantomData }
    }

    /// Cuts the matrix into a grid of blocks of `rows` by `cols`, or less at its edges, and lists them row by row.
    pub(crate) fn grid(self, [down, across]: [usize; 2], [rows, cols]: [usize; 2]) -> Vec<Self> {
        let part = |index: usize, step: usize, len: usize| {
            let start = index.saturating_mul(step).min(len);
            (start, step.min(len - start))
        };
        // The blocks lie inside the matrix and apart from each other, so each can take over its part of the borrow.
        let block = |index| {
            let ((top, rows), (left, cols)) =
                (part(index / across, rows, self.rows), part(index % across, cols, self.cols));
            Self { ptr: self.at(top, left), rows, cols, ..self }
        };
        (0..down.checked_mul(across).expect("the blocks can be counted")).map(block).collect()
    }

    pub(crate) fn rows(&self) -> usize {
        self.rows
    }

    pub(crate) fn some_rows(&mut self, rows: Range<usize>) -> MatMut<'_, T> {
        // SAFETY: the exclusive borrow rules out any other block.
        unsafe { self.block_unchecked(rows, 0..self.cols) }
    }

    /// Overwrites every cell from a row-major matrix of the same sizes.
    pub(crate) fn copy_from(&mut self, values: &[T])
    where
        T: Copy,
    {
        for (row, values) in values.chunks_exact(self.cols.max(1)).enumerate() {
            self.row(row).copy_from_slice(values);
        }
    }

    /// The address of a cell. It is valid to read and write if the cell is in the matrix.
    #[inline(always)]
    pub(super) fn at(&self, row: usize, col: usize) -> *mut T {
        self.ptr.wrapping_add(row * self.row_stride + col)
    }

    pub(crate) fn row(&mut self, row: usize) -> &mut [T] {
        assert!(row < self.rows);
        // SAFETY: the row is in the matrix, which is borrowed exclusively.
        unsafe { std::slice::from_raw_parts_mut(self.at(row, 0), self.cols) }
    }

    /// Transposes a single contiguous column.
    pub(super) fn turn_into_row(&mut self) {
        assert!(self.cols == 1 && self.row_stride == 1);
        (self.rows, self.cols, self.row_stride) = (1, self.rows, self.rows);
    }

    /// # Safety
    /// Blocks that exist at the same time must not overlap.
    pub(super) unsafe fn block_unchecked(&self, rows: Range<usize>, cols: Range<usize>) -> MatMut<'_, T> {
        assert!(rows.end <= self.rows && cols.end <= self.cols);
        MatMut { ptr: self.at(rows.start, cols.start), rows: rows.len(), cols: cols.len(), ..*self }
    }
}

#[cold]
#[track_caller]
fn does_not_fit(shape: [usize; 2], strides: [usize; 2], len: usize) -> ! {
    panic!("a {shape:?} matrix with strides {strides:?} does not fit in {len} values")
}
