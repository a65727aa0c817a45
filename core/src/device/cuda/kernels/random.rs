//! Counter-based random numbers.

use crate::Result;
use crate::device::cuda::Cuda;
use crate::device::spec::dropout_threshold;
use crate::device::{Array, Noise};

pub(super) fn dropout(cuda: &Cuda, x: &Array, probability: f64, key: u64) -> Result<Array> {
    let (x, out, count) = (x.contiguous()?, x.fresh_like()?, x.dims().count());
    let launch = cuda.launch_for(&x, "random", "dropout").read(&x).write(&out).size(count);
    launch.word(dropout_threshold(probability)).reals([1.0 / (1.0 - probability)]).varying(key).over(count);
    Ok(out)
}

pub(super) fn noise(cuda: &Cuda, like: &Array, noise: Noise, key: u64) -> Result<Array> {
    let (out, count) = (like.fresh(like.dtype().computed_as(), *like.dims())?, like.dims().count());
    let launch = cuda.launch_for(&out, "random", "noise").write(&out).size(count).flag(noise == Noise::Normal);
    launch.word(noise.digits(like.dtype()).into()).varying(key).over(count);
    Ok(out)
}
