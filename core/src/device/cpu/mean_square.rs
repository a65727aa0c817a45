//! The mean squared difference of two float arrays of equal sizes, and its gradient.

use super::math::Lane;
use super::norm::sum_of;
use super::{chunk_len, simd, threads};
use crate::Result;
use crate::device::{Array, Dims, with_float};
use smallvec::{SmallVec, smallvec};

pub(crate) fn mean_square(a: &Array, b: &Array) -> Result<Array> {
    /// Blocks of a fixed length give one result at any thread count.
    const BLOCK: usize = 4096;
    fn total<T: Lane>(a: &[T], b: &[T]) -> f64 {
        let mut totals: SmallVec<[f64; 4]> = smallvec![0.0; a.len().div_ceil(BLOCK)];
        let per_task = chunk_len(totals.len(), 2 * BLOCK);
        threads::for_each_chunk(&mut totals, per_task, |task, totals| {
            let blocks = a[task * per_task * BLOCK..].chunks(BLOCK).zip(b[task * per_task * BLOCK..].chunks(BLOCK));
            for (total, (a, b)) in totals.iter_mut().zip(blocks) {
                *total = simd::vectorized(
                    #[inline(always)]
                    || sum_of([a, b], |[a, b]| (a - b) * (a - b)),
                );
            }
        });
        totals.iter().sum()
    }
    let (a, b) = (a.contiguous()?, b.contiguous()?);
    with_float!(a.dtype(), T => {
        let mean = total::<T>(a.values(), b.values()) / a.values::<T>().len() as f64;
        Array::from_fn(Dims::default(), |_| T::from_f64(mean))
    })
}

/// `(a - b) * scale * factor`, where `factor` is a scalar.
pub(crate) fn scaled_difference(a: &Array, b: &Array, scale: f64, factor: &Array) -> Result<Array> {
    let (a, b, mut result) = (a.contiguous()?, b.contiguous()?, Array::stale(a.dtype(), *a.dims())?);
    with_float!(a.dtype(), T => {
        let (a, b, scale) = (a.values::<T>(), b.values::<T>(), factor.element::<T>(&[]) * scale as T);
        let chunk = chunk_len(a.len(), 2);
        threads::for_each_chunk(result.values_mut::<T>(), chunk, |part, out| {
            let elements = out.iter_mut().zip(&a[part * chunk..]).zip(&b[part * chunk..]);
            simd::vectorized(
                #[inline(always)]
                move || elements.for_each(|((out, &a), &b)| *out = (a - b) * scale),
            )
        });
    });
    Ok(result)
}
