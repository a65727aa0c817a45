//! Rotary position embedding.

use super::math::Lane;
use super::softmax::for_each_row_block;
use crate::Result;
use crate::device::{Array, with_float};

/// Turns the pairs of features of an array `[.., time, features]`, each by its position times its own frequency.
#[derive(Clone, Copy)]
pub(crate) struct Rotation {
    /// Whether a pair is two neighbours, rather than one feature from each half.
    pub interleaved: bool,
    pub base: f64,
    pub first_position: usize,
    /// 1, or -1 to turn back.
    pub direction: f64,
}

impl Rotation {
    /// The number of features is even.
    pub fn turn(&self, x: &Array) -> Result<Array> {
        let &[time, width] = x.dims().last_chunk().expect("the array has two axes or more");
        if x.dims().count() == 0 {
            return Ok(x.clone());
        }
        let pairs = width / 2;
        let (step, gap) = if self.interleaved { (2, 1) } else { (1, pairs) };
        let frequencies: Vec<f64> = (0..pairs).map(|i| libm::pow(self.base, -(i as f64) / pairs as f64)).collect();
        with_float!(x.dtype(), T => {
            // Angles grow with the position, so they are `f64` whatever the tensor is.
            let turn = |i: usize| {
                let position = self.first_position as f64 + (i / pairs) as f64;
                let (sin, cos) = libm::sincos(self.direction * position * frequencies[i % pairs]);
                (T::from_f64(sin), T::from_f64(cos))
            };
            let turns: Vec<(T, T)> = (0..time * pairs).map(turn).collect();
            for_each_row_block::<T, 1>([x], 4, |first_row, [rows], out| {
                for (row, (x, out)) in (first_row..).zip(rows.chunks_exact(width).zip(out.chunks_exact_mut(width))) {
                    for (pair, &(sin, cos)) in turns[row % time * pairs..][..pairs].iter().enumerate() {
                        let (a, b) = (pair * step, pair * step + gap);
                        (out[a], out[b]) = (x[a] * cos - x[b] * sin, x[a] * sin + x[b] * cos);
                    }
                }
            })
        })
    }
}
