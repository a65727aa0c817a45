//! Rotary position embedding.

use crate::Result;
use crate::device::cuda::Cuda;
use crate::device::{Array, Rotation};

pub(super) fn rotate(cuda: &Cuda, x: &Array, rotation: Rotation) -> Result<Array> {
    /// As in `rotary.cu`.
    const RUN: usize = 16;
    let (sequences, time, width) = x.dims().around(x.dims().len() - 2);
    let (x, out) = (x.contiguous()?, x.fresh_like()?);
    let launch =
        cuda.launch_for(&x, "rotary", "rotary").read(&x).write(&out).sizes([sequences * time, time, width / 2]);
    let launch = launch.flag(rotation.interleaved).reals([rotation.base, rotation.direction]);
    launch.varying((rotation.first_position as f64).to_bits()).over(sequences.div_ceil(RUN) * time * (width / 2));
    Ok(out)
}
