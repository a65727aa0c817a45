//! Copies a block of an operand to where the tiles read it fastest.

use super::super::math::Lane;
use super::Mat;
use super::vector::Vector;
use crate::device::{CACHE_LINE, memcheck};
use std::cell::Cell;

/// Lends `len` stale values that start on a cache line. Each thread keeps its buffer, which the block sizes bound.
#[inline(always)]
pub(super) fn with_scratch<T: Lane>(len: usize, body: impl FnOnce(&mut [T])) {
    thread_local!(static SCRATCH: Cell<Vec<u64>> = const { Cell::new(Vec::new()) });

    // A thread that is shutting down may have dropped its buffer already.
    let mut words = SCRATCH.try_with(Cell::take).unwrap_or_default();
    let needed = (len * size_of::<T>() + CACHE_LINE).div_ceil(size_of::<u64>());
    if words.len() < needed {
        words = vec![0; needed];
    }
    let skipped = words.as_ptr().addr().wrapping_neg() % CACHE_LINE;
    memcheck::lend(&words, skipped..skipped + len * size_of::<T>());
    body(&mut bytemuck::cast_slice_mut(&mut words)[skipped / size_of::<T>()..][..len]);
    _ = SCRATCH.try_with(|scratch| scratch.set(words));
}

/// Copies `from` into `to` with contiguous rows, `stride` apart. Zeros pad each row to a whole number of vectors.
///
/// # Safety
/// The CPU must have `V`'s instructions.
#[inline(always)]
pub(super) unsafe fn pack<'a, V: Vector>(
    from: &Mat<V::Lane>,
    to: &'a mut [V::Lane],
    stride: usize,
) -> Mat<'a, V::Lane> {
    // A matrix that repeats its values can have any sizes, so nothing here may wrap.
    let fits = from.cols <= stride - stride % V::LANES && from.rows.saturating_mul(stride) <= to.len();
    assert!(fits, "the packed rows do not fit");
    let start = to.as_mut_ptr();
    // SAFETY: the caller vouches for the CPU, and the assertion for the padded rows.
    unsafe {
        if from.col_stride == 1 {
            V::compiled(
                #[inline(always)]
                || copy_rows::<V>(from, start, stride),
            );
        } else {
            V::compiled(
                #[inline(always)]
                || gather::<V>(from, start, stride),
            );
        }
    }
    Mat::new(to, from.rows, from.cols, stride, 1)
}

/// [`pack`] with no padding.
///
/// # Safety
/// The CPU must have `V`'s instructions.
pub(super) unsafe fn pack_tightly<'a, V: Vector>(from: &Mat<V::Lane>, to: &'a mut [V::Lane]) -> Mat<'a, V::Lane> {
    if from.cols.is_multiple_of(V::LANES) && from.cols > 0 {
        // SAFETY: the caller vouches for the CPU.
        return unsafe { pack::<V>(from, to, from.cols) };
    }
    for row in 0..from.rows {
        for (col, cell) in to[row * from.cols..][..from.cols].iter_mut().enumerate() {
            // SAFETY: the cell is in the matrix.
            *cell = unsafe { *from.at(row, col) };
        }
    }
    Mat::new(to, from.rows, from.cols, from.cols, 1)
}

/// # Safety
/// As for [`pack`], whose assertion must hold. The rows of `from` must be contiguous.
#[inline(always)]
unsafe fn copy_rows<V: Vector>(from: &Mat<V::Lane>, to: *mut V::Lane, stride: usize) {
    // A copy, so that the stores below do not force its fields to be read again.
    let from = *from;
    let (whole, rest) = (from.cols / V::LANES, from.cols % V::LANES);
    // SAFETY: reads stop at the end of a row, and writes at the end of its padding.
    unsafe {
        for row in 0..from.rows {
            let (from, to) = (from.at(row, 0), to.add(row * stride));
            // A panel's row is too short for a call to `memcpy`, so its lengths are spelled out.
            match whole {
                0 => {}
                1 => V::load(from).store(to),
                2 => {
                    V::load(from).store(to);
                    V::load(from.add(V::LANES)).store(to.add(V::LANES));
                }
                4 if super::tile::TILE_VECTORS == 4 => to.copy_from_nonoverlapping(from, 4 * V::LANES),
                _ => to.copy_from_nonoverlapping(from, whole * V::LANES),
            }
            if rest > 0 {
                V::load_first(from.add(whole * V::LANES), rest).store(to.add(whole * V::LANES));
            }
        }
    }
}

/// # Safety
/// As for [`pack`], whose assertion must hold.
#[inline(always)]
unsafe fn gather<V: Vector>(from: &Mat<V::Lane>, to: *mut V::Lane, stride: usize) {
    let from = *from;
    let has_squares = from.row_stride == 1 && from.rows.min(from.cols) >= V::SQUARE;
    // The last square may overlap the one before.
    let squares =
        |len: usize| (0..len.div_ceil(V::SQUARE)).map(move |square| (square * V::SQUARE).min(len - V::SQUARE));
    // SAFETY: reads stay inside `from`, whose columns are contiguous if there are squares, and writes stop at the end
    // of a row's padding.
    unsafe {
        if !from.cols.is_multiple_of(V::LANES) {
            for row in 0..from.rows {
                V::splat(Lane::ZERO).store(to.add(row * stride + from.cols / V::LANES * V::LANES));
            }
        }
        if has_squares {
            for col in squares(from.cols) {
                for row in squares(from.rows) {
                    V::transpose(
                        from.ptr.add(col * from.col_stride + row),
                        from.col_stride,
                        to.add(row * stride + col),
                        stride,
                    );
                }
            }
            return;
        }
        for col in 0..from.cols {
            for row in 0..from.rows {
                *to.add(row * stride + col) = *from.at(row, col);
            }
        }
    }
}
