//! Reductions along axes.

use super::rows::{LANES, fold_row};
use super::{chunk_len, simd, threads};
use crate::Result;
use crate::device::{Array, DType, Dims, Reduction, with_number};
use bytemuck::Pod;

/// The arithmetic of reductions. Integers wrap.
pub(crate) trait Reducible: Pod + PartialOrd + Send + Sync {
    const LOWEST: Self;
    const HIGHEST: Self;
    fn plus(self, other: Self) -> Self;
    #[inline(always)]
    fn is_unordered(self) -> bool {
        self.partial_cmp(&self).is_none()
    }
    /// The larger, or NaN if either is.
    #[inline(always)]
    fn larger(self, other: Self) -> Self {
        if (other > self) | other.is_unordered() { other } else { self }
    }
    #[inline(always)]
    fn smaller(self, other: Self) -> Self {
        if (other < self) | other.is_unordered() { other } else { self }
    }
}

macro_rules! reducible {
    ($($ty:ty: $lowest:ident, $highest:ident, $plus:path;)*) => {$(
        impl Reducible for $ty {
            const LOWEST: Self = <$ty>::$lowest;
            const HIGHEST: Self = <$ty>::$highest;
            #[inline(always)]
            fn plus(self, other: Self) -> Self { $plus(self, other) }
        }
    )*};
}
reducible! {
    f32: NEG_INFINITY, INFINITY, std::ops::Add::add;
    f64: NEG_INFINITY, INFINITY, std::ops::Add::add;
    i64: MIN, MAX, i64::wrapping_add;
}

/// No accumulator takes more terms than this. Longer axes are reduced as a tree, which bounds rounding error.
const TERMS: usize = 128;

/// Combines the rows of `block`, in order, into `totals`, which is one row wide.
#[inline(always)]
fn fold_columns<T: Copy>(mut block: &[T], totals: &mut [T], identity: T, combine: impl Fn(T, T) -> T) {
    let width = totals.len();
    totals.fill(identity);
    // Four rows at a time, since a short row is mostly the start and the end of its loop.
    while let Some(rows) = block.split_off(..4 * width) {
        let [a, b, c, d] =
            [&rows[..width], &rows[width..][..width], &rows[2 * width..][..width], &rows[3 * width..][..width]];
        for i in 0..width {
            totals[i] = combine(combine(combine(combine(totals[i], a[i]), b[i]), c[i]), d[i]);
        }
    }
    while let Some(row) = block.split_off(..width) {
        totals.iter_mut().zip(row).for_each(|(total, &term)| *total = combine(*total, term));
    }
}

pub(crate) fn reduce_middle(array: Array, extent: [usize; 3], reduction: Reduction) -> Result<Array> {
    with_number!(array.dtype(), T => match reduction {
        Reduction::Sum => fold_middle(array, extent, T::default(), T::plus),
        Reduction::Max => fold_middle(array, extent, T::LOWEST, T::larger),
        Reduction::Min => fold_middle(array, extent, T::HIGHEST, T::smaller),
    })
}

fn fold_middle<T: Reducible>(
    mut array: Array,
    [outer, mut len, inner]: [usize; 3],
    identity: T,
    combine: impl Fn(T, T) -> T + Sync + Copy,
) -> Result<Array> {
    let span = if inner == 1 { TERMS * LANES } else { TERMS };
    while len != 1 {
        let blocks = if len <= span { 1 } else { len.div_ceil(span) };
        let mut partial = Array::stale(array.dtype(), [outer, blocks, inner].into())?;
        if outer * inner == 0 {
            return partial.reshaped([outer, 1, inner].into());
        }
        let (values, rows) = (array.values::<T>(), chunk_len(outer * blocks, len.min(span) * inner));
        threads::for_each_chunk(partial.values_mut::<T>(), rows * inner, |chunk, totals| {
            simd::vectorized(
                #[inline(always)]
                || {
                    for (row, totals) in (chunk * rows..).zip(totals.chunks_exact_mut(inner)) {
                        let (i, start) = if blocks == 1 { (row, 0) } else { (row / blocks, row % blocks * span) };
                        let block = &values[(i * len + start) * inner..][..span.min(len - start) * inner];
                        if let [total] = totals {
                            *total = fold_row(block, identity, combine);
                            continue;
                        }
                        fold_columns(block, totals, identity, combine);
                    }
                },
            )
        });
        (array, len) = (partial, blocks);
    }
    Ok(array)
}

pub(crate) fn position_of(array: &Array, axis: usize, largest: bool) -> Result<Array> {
    fn run<T: Reducible>(values: &[T], (len, inner): (usize, usize), largest: bool, positions: &mut [u32]) {
        let chunk = chunk_len(positions.len(), len);
        threads::for_each_chunk(positions, chunk, |part, positions| {
            for (cell, position) in (part * chunk..).zip(positions) {
                let line = values[cell / inner * len * inner + cell % inner..].iter().step_by(inner);
                let beats = |new: T, best: T| {
                    !best.is_unordered() && (new.is_unordered() || if largest { new > best } else { new < best })
                };
                let best = line.take(len).zip(0..).reduce(|best, new| if beats(*new.0, *best.0) { new } else { best });
                *position = best.map_or(0, |best| best.1);
            }
        });
    }
    let (array, (_, len, inner)) = (array.contiguous()?, array.dims().around(axis));
    let mut result = Array::stale(DType::U32, Dims::removed(*array.dims(), axis))?;
    with_number!(array.dtype(), T => run::<T>(array.values(), (len, inner), largest, result.values_mut()));
    Ok(result)
}
