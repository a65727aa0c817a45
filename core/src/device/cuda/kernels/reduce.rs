//! Reductions.

use crate::Result;
use crate::device::cuda::Cuda;
use crate::device::cuda::launch::{THREADS, Teams};
use crate::device::cuda::operands::{is_aligned, lanes};
use crate::device::{Array, DType, Reduction};

/// The most terms that one thread adds up, which bounds rounding error.
const TERMS: usize = 64;

pub(super) fn reduce_middle(cuda: &Cuda, mut array: Array, extent: [usize; 3], reduction: Reduction) -> Result<Array> {
    let [outer, mut len, inner] = extent;
    while len != 1 {
        let lanes = lanes(array.dtype());
        let abreast = if inner == 1 { Teams::new(0, len).size.min(THREADS) } else { inner.next_power_of_two().min(32) };
        // A block's threads that share one column, if that is what it takes.
        let depth = (THREADS / abreast).min(len.div_ceil(8).next_power_of_two());
        let span = if inner == 1 { abreast * TERMS } else { depth * TERMS };
        let spans = len.div_ceil(span).max(1);
        let out = array.fresh(array.dtype(), [outer, spans, inner].into())?;
        let is_packed = is_aligned(&array) && (outer == 1 || len.is_multiple_of(lanes));
        let launch = cuda.launch_for(&array, "reduce", if inner == 1 { "reduce_rows" } else { "reduce_columns" });
        let launch = launch.read(&array).write(&out).sizes([outer, len, inner, span, spans]);
        let launch = launch.word(reduction as u64).size(abreast).flag(is_packed);
        match inner {
            1 => launch.by(Teams { rows: outer * spans, size: abreast }),
            _ => launch.run(outer * spans * inner.div_ceil(abreast), abreast * depth),
        }
        (array, len) = (out, spans);
    }
    Ok(array)
}

pub(super) fn position_of(cuda: &Cuda, array: &Array, axis: usize, largest: bool) -> Result<Array> {
    let (array, (outer, len, inner)) = (array.contiguous()?, array.dims().around(axis));
    let (out, teams) = (array.fresh(DType::U32, array.dims().removed(axis))?, Teams::new(outer * inner, len));
    let launch = cuda.launch_for(&array, "reduce", "position").teams(teams).read(&array).write(&out);
    launch.sizes([len, inner]).flag(largest).by(teams);
    Ok(out)
}
