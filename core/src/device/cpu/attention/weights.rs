//! The softmax over one block of scores, and its derivative.

use super::super::math::{Lane, flushed};
use super::super::rows::{fold_row, sum_of};
use super::super::simd::{self, Vectorized};
use super::Attention;
use std::ops::Range;

struct Weigh<'a, T> {
    attention: &'a Attention<'a>,
    at: [usize; 2],
    queries: Range<usize>,
    products: &'a mut [T],
}

impl<T: Lane> Vectorized for Weigh<'_, T> {
    type Output = ();

    #[inline(always)]
    fn run<const FMA: bool>(self) {
        let Weigh { attention, at: [item, head], queries, products } = self;
        let (seen, scale) = (products.len() / queries.len(), T::from_f64(attention.scale));
        for (query, row) in queries.zip(products.chunks_exact_mut(seen)) {
            row.iter_mut().for_each(|score| *score *= scale);
            if let Some(bias) = attention.bias {
                let values = &bias.storage::<T>()[bias.layout().position(&[item, head, query])..];
                match bias.layout().strides[3] {
                    1 => row.iter_mut().zip(values).for_each(|(score, &bias)| *score += bias),
                    stride => row.iter_mut().enumerate().for_each(|(key, score)| *score += values[key * stride]),
                }
            }
            row[attention.visible(query, seen)..].fill(T::NEG_INFINITY);
            // This passes over a NaN, which the sum below then spreads.
            let top = fold_row(row, T::NEG_INFINITY, |top, score| if score > top { score } else { top });
            let top = if top == T::NEG_INFINITY { T::ZERO } else { top };
            row.iter_mut().for_each(|score| *score -= top);
        }
        for score in products.iter_mut() {
            *score = flushed(Lane::exp::<FMA>(*score));
        }
        for row in products.chunks_exact_mut(seen) {
            // A query that sees no key keeps weights of zero.
            let total = T::from_f64(sum_of([row], |[weight]| weight));
            let share = if total == T::ZERO { T::ZERO } else { T::ONE / total };
            row.iter_mut().for_each(|weight| *weight *= share);
        }
    }
}

impl Attention<'_> {
    /// Turns the products of some queries with the first keys into weights. `at` is the batch item and the head.
    pub(super) fn weigh<T: Lane>(&self, at: [usize; 2], queries: Range<usize>, products: &mut [T]) {
        if !products.is_empty() {
            simd::dispatch(Weigh { attention: self, at, queries, products });
        }
    }

    /// Turns the gradient of a block of weights, `seen` wide, into that of the products. The gradient of the scores,
    /// which lacks the scale, goes to rows of `of_scores` that have room for every key.
    pub(super) fn pull_scores<T: Lane>(
        &self,
        weights: &[T],
        slopes: &mut [T],
        seen: usize,
        of_scores: Option<&mut [T]>,
    ) {
        if seen == 0 {
            return;
        }
        let scale = T::from_f64(self.scale);
        let mut of_scores = of_scores.map(|rows| rows.chunks_mut(self.key.dims()[2]));
        simd::vectorized(
            #[inline(always)]
            || {
                for (weights, slopes) in weights.chunks_exact(seen).zip(slopes.chunks_exact_mut(seen)) {
                    let level = T::from_f64(sum_of([weights, slopes], |[weight, slope]| weight * slope));
                    if let Some(row) = of_scores.as_mut().and_then(Iterator::next) {
                        for ((out, &weight), &slope) in row.iter_mut().zip(weights).zip(&*slopes) {
                            *out = weight * (slope - level);
                        }
                    }
                    for (slope, &weight) in slopes.iter_mut().zip(weights) {
                        *slope = weight * (*slope - level) * scale;
                    }
                }
            },
        )
    }
}
