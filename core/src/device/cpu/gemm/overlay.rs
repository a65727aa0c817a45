//! Dot products of one matrix with many shifted copies of another, for sums too narrow to fill a tile.

use super::super::math::Lane;
use super::vector::Vector;
use super::{Gemm, Mat, with_vector};

/// Lays `pattern` over `cells`, whose rows are `pitch` apart, at each of `offsets`. Adds the sum of the products there
/// to that entry of `sums`. Panics unless the rows of `pattern` are contiguous, and it fits at every offset.
pub(crate) fn add_overlays<T: Gemm>(pattern: Mat<T>, cells: &[T], pitch: usize, offsets: &[usize], sums: &mut [T]) {
    assert!(pattern.col_stride == 1);
    for (offsets, sums) in offsets.chunks(4).zip(sums.chunks_mut(4)) {
        // A last chunk that is short repeats a matrix, whose sum is then dropped.
        let under = |index: usize| {
            Mat::new(&cells[offsets[index.min(offsets.len() - 1)]..], pattern.rows, pattern.cols, pitch, 1)
        };
        let under = [under(0), under(1), under(2), under(3)];
        // SAFETY: the CPU has the instructions of the vector that `with_vector` chooses. All five matrices have the same
        // sizes and contiguous rows.
        let dots = unsafe { with_vector!(T, four_dots(&pattern, &under)) };
        sums.iter_mut().zip(dots).for_each(|(sum, dot)| *sum += dot);
    }
}

/// # Safety
/// The CPU must have `V`'s instructions. The matrices must have equal sizes and contiguous rows.
unsafe fn four_dots<V: Vector>(pattern: &Mat<V::Lane>, under: &[Mat<V::Lane>; 4]) -> [V::Lane; 4] {
    let mut dots = [Lane::ZERO; 4];
    let (whole, rest) = (pattern.cols - pattern.cols % V::LANES, pattern.cols % V::LANES);
    // SAFETY: the caller vouches for the CPU, and every load stops at the end of a row.
    unsafe {
        V::compiled(
            #[inline(always)]
            || {
                let mut sums = [V::splat(Lane::ZERO); 4];
                for row in 0..pattern.rows {
                    for col in (0..whole / V::LANES).map(|vector| vector * V::LANES) {
                        let factor = V::load(pattern.at(row, col));
                        for (sum, under) in sums.iter_mut().zip(under) {
                            *sum = factor.mul_add(V::load(under.at(row, 0).add(col)), *sum);
                        }
                    }
                    if rest > 0 {
                        let factor = V::load_first(pattern.at(row, whole), rest);
                        for (sum, under) in sums.iter_mut().zip(under) {
                            *sum = factor.mul_add(V::load_first(under.at(row, 0).add(whole), rest), *sum);
                        }
                    }
                }
                dots = V::sums(sums);
            },
        );
    }
    dots
}
