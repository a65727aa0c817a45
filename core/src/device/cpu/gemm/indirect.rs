//! A product that finds its operands through tables of offsets, so that convolution need not unfold its image.

use super::super::math::Lane;
use super::pack::pack;
use super::tile::{TILE_ROWS, TILE_VECTORS, UNROLLED, add_outer_product};
use super::vector::Vector;
use super::{Gemm, Mat, with_vector};
use std::ops::Range;

/// Longer sums are made in blocks of this many terms, which bounds rounding error.
const BLOCK: usize = 128;

/// The numbers in one vector.
pub(crate) fn lanes<T: Gemm>() -> usize {
    fn of<V: Vector>() -> usize {
        V::LANES
    }
    with_vector!(T, of())
}

/// The columns that one tile computes.
pub(crate) fn tile_width<T: Gemm>() -> usize {
    TILE_VECTORS * lanes::<T>()
}

/// Cuts `rows` into the runs that one tile computes.
#[inline]
pub(crate) fn tile_rows(mut rows: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    std::iter::from_fn(move || {
        // One row alone cannot keep the multipliers busy, so 7 and 8 are cut near the middle.
        let count = match rows.len() {
            0 => return None,
            1 | 2 => 1,
            3 => 3,
            4 | 5 | 7 | 8 => 4,
            _ => TILE_ROWS,
        };
        rows.start += count;
        Some(rows.start - count..rows.start)
    })
}

/// Copies `from` into `to` with contiguous rows, `stride` apart. Zeros pad each row to a whole number of vectors.
pub(crate) fn pack_rows<T: Gemm>(from: Mat<T>, to: &mut [T], stride: usize) {
    // SAFETY: the CPU has the instructions of the vector that `with_vector` chooses.
    unsafe { with_vector!(T, pack(&from, to, stride)) };
}

/// For each term of a sum, an offset into the left operand and one into the right.
pub(crate) struct Terms {
    offsets: Vec<[u32; 2]>,
    /// The largest of each.
    reach: [usize; 2],
}

impl Terms {
    /// `None` if an offset is past `u32::MAX`.
    pub(crate) fn new(terms: impl Iterator<Item = [usize; 2]>) -> Option<Terms> {
        let (mut offsets, mut reach) = (Vec::with_capacity(terms.size_hint().0), [0; 2]);
        for [left, right] in terms {
            reach = [reach[0].max(left), reach[1].max(right)];
            offsets.push([left.try_into().ok()?, right.try_into().ok()?]);
        }
        Some(Terms { offsets, reach })
    }

    pub(crate) fn len(&self) -> usize {
        self.offsets.len()
    }
}

/// What each sum starts from.
#[derive(Clone, Copy)]
pub(crate) enum Start<'a, T> {
    Zero,
    /// One value for each row.
    Bias(&'a [T]),
    /// What the output holds.
    Output,
}

/// Cell `(i, j)` is the sum of `left[rows[i] + l] * right[r + j]` over the first `depth` of the terms `[l, r]`.
pub(crate) struct Indirect<'a, T> {
    pub left: &'a [T],
    pub rows: &'a [usize],
    pub right: &'a [T],
    /// A whole number of vectors.
    pub columns: usize,
    pub terms: &'a Terms,
    pub depth: usize,
    pub start: Start<'a, T>,
}

impl<T: Gemm> Indirect<'_, T> {
    /// Writes the product in row-major order, on this thread. Panics if an offset is outside its operand.
    pub(crate) fn write(&self, out: &mut [T]) {
        let [left_reach, right_reach] = self.terms.reach;
        assert!(self.rows.iter().all(|row| row.saturating_add(left_reach) < self.left.len()));
        assert!(right_reach.saturating_add(self.columns) <= self.right.len());
        assert!(self.columns.is_multiple_of(lanes::<T>()) && self.rows.len().saturating_mul(self.columns) <= out.len());
        // SAFETY: the CPU has the instructions of the vector that `with_vector` chooses, and the rest is asserted.
        unsafe { with_vector!(T, multiply(self, out.as_mut_ptr())) }
    }
}

/// # Safety
/// The CPU must have `V`'s instructions, and the assertions of [`Indirect::write`] must hold.
unsafe fn multiply<V: Vector>(product: &Indirect<V::Lane>, out: *mut V::Lane) {
    for rows in tile_rows(0..product.rows.len()) {
        // SAFETY: the caller's promises, and each arm takes as many rows as the run has.
        unsafe {
            match rows.len() {
                1 => strip::<V, 1>(product, rows.start, out),
                3 => strip::<V, 3>(product, rows.start, out),
                4 => strip::<V, 4>(product, rows.start, out),
                _ => strip::<V, TILE_ROWS>(product, rows.start, out),
            }
        }
    }
}

/// # Safety
/// As for [`multiply`]. `ROWS` rows from `top` on must be in the product.
#[inline(always)]
unsafe fn strip<V: Vector, const ROWS: usize>(product: &Indirect<V::Lane>, top: usize, out: *mut V::Lane) {
    // SAFETY: the caller's promises, and each tile ends within the columns, which are whole vectors.
    unsafe {
        V::compiled(
            #[inline(always)]
            || {
                let mut column = 0;
                while column + TILE_VECTORS * V::LANES <= product.columns {
                    tile::<V, ROWS, TILE_VECTORS>(product, top, column, out);
                    column += TILE_VECTORS * V::LANES;
                }
                if TILE_VECTORS > 2 && column + V::LANES < product.columns {
                    tile::<V, ROWS, 2>(product, top, column, out);
                    column += 2 * V::LANES;
                }
                if column < product.columns {
                    tile::<V, ROWS, 1>(product, top, column, out);
                }
            },
        );
    }
}

/// # Safety
/// As for [`strip`]. `VECTORS` vectors from `column` on must be in the product.
#[inline(always)]
#[expect(clippy::needless_range_loop, reason = "the indices also place the pointers")]
unsafe fn tile<V: Vector, const ROWS: usize, const VECTORS: usize>(
    product: &Indirect<V::Lane>,
    top: usize,
    column: usize,
    out: *mut V::Lane,
) {
    let &Indirect { left, rows, right, columns, terms, depth, start } = product;
    // SAFETY: no offset exceeds its reach, which the caller has checked against each operand and the output.
    unsafe {
        let lefts: [_; ROWS] = std::array::from_fn(|row| left.as_ptr().add(rows[top + row]));
        let right = right.as_ptr().add(column);
        // With no terms there is still one block, which writes the start.
        for first in (0..depth.max(1)).step_by(BLOCK) {
            let start = if first == 0 { start } else { Start::Output };
            let mut sums = [[V::splat(Lane::ZERO); VECTORS]; ROWS];
            if let Start::Bias(bias) = start {
                for row in 0..ROWS {
                    sums[row] = [V::splat(bias[top + row]); VECTORS];
                }
            }

            let mut offsets = &terms.offsets[first..depth.min(first + BLOCK)];
            while ROWS == TILE_ROWS
                && VECTORS == TILE_VECTORS
                && let Some((some, rest)) = offsets.split_first_chunk::<UNROLLED>()
            {
                for &[left_offset, right_offset] in some {
                    add_outer_product(&mut sums, &lefts, left_offset as usize, right.add(right_offset as usize));
                }
                offsets = rest;
            }
            for &[left_offset, right_offset] in offsets {
                add_outer_product(&mut sums, &lefts, left_offset as usize, right.add(right_offset as usize));
            }

            for row in 0..ROWS {
                for vector in 0..VECTORS {
                    let (sum, to) = (sums[row][vector], out.add((top + row) * columns + column + vector * V::LANES));
                    if let Start::Output = start { sum.add(V::load(to)).store(to) } else { sum.store(to) }
                }
            }
        }
    }
}
