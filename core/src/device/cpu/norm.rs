//! Layer norm and RMS norm, over the rows of a matrix.

use super::math::Lane;
use super::rows::{for_each_row_block, sum_of};
use super::{chunk_len, simd, threads};
use crate::Result;
use crate::device::kernels::reduce;
use crate::device::{Array, Reduction, RowNorm, with_float};

/// The work of normalising one element, in additions.
const COST: usize = 4;

/// The mean and the spread of some values. The mean is in two parts, so that a large offset costs no digits.
#[derive(Clone, Copy)]
pub(super) struct Standard<T> {
    pub rough_mean: T,
    pub rest_of_mean: T,
    pub inverse_deviation: T,
}

impl<T: Lane> Standard<T> {
    #[inline(always)]
    pub fn apply(&self, x: T) -> T {
        ((x - self.rough_mean) - self.rest_of_mean) * self.inverse_deviation
    }
}

impl RowNorm {
    #[inline(always)]
    fn measure<T: Lane>(&self, row: &[T]) -> Standard<T> {
        let share = 1.0 / row.len() as f64;
        let (mut rough_mean, mut rest_of_mean) = (T::ZERO, T::ZERO);
        if self.centred {
            rough_mean = T::from_f64(sum_of([row], |[x]| x) * share);
            rest_of_mean = T::from_f64(sum_of([row], |[x]| x - rough_mean) * share);
        }
        let variance = share
            * sum_of([row], |[x]| {
                let deviation = (x - rough_mean) - rest_of_mean;
                deviation * deviation
            });
        Standard { rough_mean, rest_of_mean, inverse_deviation: T::from_f64(1.0 / (variance + self.eps).sqrt()) }
    }

    #[inline(always)]
    fn normalise<T: Lane>(&self, x: &[T], weight: &[T], bias: &[T], out: &mut [T]) {
        for (row, out) in x.chunks_exact(weight.len()).zip(out.chunks_exact_mut(weight.len())) {
            let standard = self.measure(row);
            for (((out, &x), &weight), &bias) in out.iter_mut().zip(row).zip(weight).zip(bias) {
                *out = standard.apply(x) * weight + bias;
            }
        }
    }

    #[inline(always)]
    fn pull<T: Lane>(&self, x: &[T], weight: &[T], cotangent: &[T], out: &mut [T], sums: &mut [T]) {
        let (width, share) = (weight.len(), 1.0 / weight.len() as f64);
        let (weight_sums, bias_sums) = sums.split_at_mut(width);
        for ((row, given), out) in x.chunks_exact(width).zip(cotangent.chunks(width)).zip(out.chunks_mut(width)) {
            let standard = self.measure(row);
            let columns = weight_sums.iter_mut().zip(bias_sums.iter_mut());
            for (((out, &x), &given), (weight_sum, bias_sum)) in out.iter_mut().zip(row).zip(given).zip(columns) {
                *out = standard.apply(x);
                *weight_sum += given * *out;
                *bias_sum += given;
            }
            let level = if self.centred { sum_of([given, weight], |[g, w]| g * w) * share } else { 0.0 };
            let slope = sum_of([given, weight, out], |[g, w, normal]| g * w * normal) * share;
            let (level, slope) = (T::from_f64(level), T::from_f64(slope));
            for ((out, &given), &weight) in out.iter_mut().zip(given).zip(weight) {
                *out = (given * weight - level - *out * slope) * standard.inverse_deviation;
            }
        }
    }
}

pub(crate) fn row_norm(norm: RowNorm, x: &Array, weight: &Array, bias: &Array) -> Result<Array> {
    with_float!(x.dtype(), T => {
        let (weight, bias) = (weight.values::<T>(), bias.values::<T>());
        for_each_row_block::<T, 1>([x], COST, |_, [x], out| {
            simd::vectorized(
                #[inline(always)]
                || norm.normalise(x, weight, bias, out),
            )
        })
    })
}

pub(crate) fn row_norm_backward(norm: RowNorm, x: &Array, weight: &Array, cotangent: &Array) -> Result<[Array; 3]> {
    let (rows, width) = (x.dims()[0], x.dims()[1]);
    // Each block of rows has sums of its own. Few terms in each bound the rounding error.
    let block = chunk_len(rows, 2 * COST * width).min(128);
    let (x, cotangent) = (x.contiguous()?, cotangent.contiguous()?);
    let mut gradient = Array::stale(x.dtype(), *x.dims())?;
    let mut sums = Array::full(x.dtype(), [rows.div_ceil(block), 2, width].into(), 0.0)?;
    if width > 0 {
        with_float!(x.dtype(), T => {
            let inputs = x.values::<T>().chunks(block * width).zip(cotangent.values().chunks(block * width));
            let outputs = gradient.values_mut().chunks_mut(block * width).zip(sums.values_mut().chunks_mut(2 * width));
            threads::for_each_item(inputs.zip(outputs).collect(), |((x, cotangent), (out, sums))| {
                simd::vectorized(
                    #[inline(always)]
                    || norm.pull::<T>(x, weight.values(), cotangent, out, sums),
                )
            });
        });
    }
    let sums = reduce(&sums, &[0], Reduction::Sum)?;
    let half = |index| super::copy(&sums.view(sums.layout().sliced(1, index, 1, 1)));
    Ok([gradient, half(0)?, half(1)?])
}
