//! Rotary position embedding.

use super::math::Lane;
use super::rows::for_each_row_block;
use crate::Result;
use crate::device::{Array, Rotation, with_float};

pub(crate) fn rotate(x: &Array, rotation: Rotation) -> Result<Array> {
    let &[time, width] = x.dims().last_chunk().expect("the array has two axes or more");
    if x.dims().count() == 0 {
        return Ok(x.clone());
    }
    // First, so that a view which is too large for memory is refused before the tables are made.
    let (x, pairs) = (&x.contiguous()?, width / 2);
    let (step, gap) = if rotation.interleaved { (2, 1) } else { (1, pairs) };
    let frequencies: Vec<f64> = (0..pairs).map(|i| libm::pow(rotation.base, -(i as f64) / pairs as f64)).collect();
    with_float!(x.dtype(), T => {
        // Angles grow with the position, so they are `f64` whatever the tensor is.
        let turn = |i: usize| {
            let position = rotation.first_position as f64 + (i / pairs) as f64;
            let (sin, cos) = libm::sincos(rotation.direction * position * frequencies[i % pairs]);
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
