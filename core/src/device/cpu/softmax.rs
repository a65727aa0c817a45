//! Softmax, its logarithm and cross-entropy, along the last axis.

use super::math::{Lane, flushed};
use super::reduce::Reducible;
use super::rows::{fold_row, for_each_row_block};
use super::simd::{self, Vectorized};
use crate::Result;
use crate::device::{Array, Scale, with_float};

/// The work of an exponential, in additions.
const EXP_COST: usize = 8;

#[inline(always)]
fn exponentiate<T: Lane, const FMA: bool>(values: &mut [T]) {
    for value in values {
        *value = Lane::exp::<FMA>(*value);
    }
}

#[inline(always)]
fn sum<T: Lane>(row: &[T]) -> T {
    // Long rows are summed in blocks, which bounds rounding error.
    let mut total = T::ZERO;
    for block in row.chunks(4096) {
        total += fold_row(block, T::ZERO, |a, b| a + b);
    }
    total
}

pub(crate) fn softmax(logits: &Array, scale: Scale) -> Result<Array> {
    struct Rows<'a, T>(&'a [T], &'a mut [T], usize, Scale);
    impl<T: Lane + Reducible> Vectorized for Rows<'_, T> {
        type Output = ();
        #[inline(always)]
        fn run<const FMA: bool>(self) {
            let Rows(logits, out, width, scale) = self;
            // Several short rows share one exponential loop, so that it fills its vectors.
            const GROUP: usize = 32;
            let group = width * (2048 / width).clamp(1, GROUP);
            for (logits, out) in logits.chunks(group).zip(out.chunks_mut(group)) {
                let mut tops = [T::ZERO; GROUP];
                for ((row, out), top) in logits.chunks_exact(width).zip(out.chunks_exact_mut(width)).zip(&mut tops) {
                    *top = fold_row(row, T::LOWEST, T::larger);
                    out.iter_mut().zip(row).for_each(|(out, &x)| *out = x - *top);
                }
                exponentiate::<T, FMA>(out);
                for ((row, out), top) in logits.chunks_exact(width).zip(out.chunks_exact_mut(width)).zip(tops) {
                    if scale == Scale::Probability {
                        let share = T::ONE / sum(out);
                        out.iter_mut().for_each(|out| *out *= share);
                    } else {
                        let log_total = Lane::ln::<FMA>(sum(out));
                        out.iter_mut().zip(row).for_each(|(out, &x)| *out = (x - top) - log_total);
                    }
                }
            }
        }
    }
    let width = logits.dims()[logits.dims().len() - 1];
    with_float!(logits.dtype(), T => {
        for_each_row_block::<T, 1>([logits], EXP_COST, |_, [x], out| simd::dispatch(Rows(x, out, width, scale)))
    })
}

pub(crate) fn softmax_backward(output: &Array, cotangent: &Array, scale: Scale) -> Result<Array> {
    struct Rows<'a, T>([&'a [T]; 2], &'a mut [T], usize, Scale);
    impl<T: Lane> Vectorized for Rows<'_, T> {
        type Output = ();
        #[inline(always)]
        fn run<const FMA: bool>(self) {
            let Rows([output, cotangent], out, width, scale) = self;
            if scale == Scale::Logarithm {
                out.copy_from_slice(output);
                exponentiate::<T, FMA>(out);
            }
            for ((out, y), g) in out.chunks_exact_mut(width).zip(output.chunks(width)).zip(cotangent.chunks(width)) {
                if scale == Scale::Probability {
                    out.iter_mut().zip(y).zip(g).for_each(|((out, &y), &g)| *out = y * g);
                    let total = sum(out);
                    out.iter_mut().zip(y).for_each(|(out, &y)| *out -= y * total);
                } else {
                    let total = sum(g);
                    out.iter_mut().zip(g).for_each(|(out, &g)| *out = g - *out * total);
                }
            }
        }
    }
    let width = output.dims()[output.dims().len() - 1];
    with_float!(output.dtype(), T => for_each_row_block::<T, 2>([output, cotangent], EXP_COST, |_, inputs, out| {
        simd::dispatch(Rows(inputs, out, width, scale))
    }))
}

pub(crate) fn mean_surprise(log_probabilities: &Array, labels: &Array) -> Result<Array> {
    let (width, labels) = (log_probabilities.dims()[labels.dims().len()], labels.values::<i64>());
    let total: f64 = with_float!(log_probabilities.dtype(), T => {
        let values = log_probabilities.values::<T>();
        labels.iter().enumerate().map(|(row, &label)| -Lane::to_f64(values[row * width + label as usize])).sum()
    });
    Array::full(log_probabilities.dtype(), [].into(), total / labels.len() as f64)
}

pub(crate) fn mean_surprise_backward(log_probabilities: &Array, labels: &Array, cotangent: &Array) -> Result<Array> {
    struct Rows<'a, T>(&'a [T], &'a mut [T], usize, &'a [i64], T);
    impl<T: Lane> Vectorized for Rows<'_, T> {
        type Output = ();
        #[inline(always)]
        fn run<const FMA: bool>(self) {
            let Rows(log_probabilities, out, width, labels, weight) = self;
            for (out, &value) in out.iter_mut().zip(log_probabilities) {
                *out = flushed(Lane::exp::<FMA>(value) * weight);
            }
            out.chunks_exact_mut(width).zip(labels).for_each(|(row, &label)| row[label as usize] -= weight);
        }
    }
    let (width, labels) = (log_probabilities.dims()[labels.dims().len()], labels.values::<i64>());
    with_float!(cotangent.dtype(), T => {
        let weight = cotangent.element::<T>(&[]) / labels.len() as T;
        for_each_row_block::<T, 1>([log_probabilities], EXP_COST, |row, [values], out| {
            simd::dispatch(Rows(values, out, width, &labels[row..], weight))
        })
    })
}
