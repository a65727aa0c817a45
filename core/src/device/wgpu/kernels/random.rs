//! Counter-based random numbers.

use crate::Result;
use crate::device::spec::dropout_threshold;
use crate::device::wgpu::Wgpu;
use crate::device::wgpu::catalogue::Kernel;
use crate::device::{Array, Noise};

pub(super) fn dropout(gpu: &Wgpu, x: &Array, probability: f64, key: u64) -> Result<Array> {
    let out = x.fresh_like()?;
    let launch = gpu.launch_for(x, Kernel::Dropout).long(key).long(dropout_threshold(probability)).sizes([0, 0]);
    launch.reals([1.0 / (1.0 - probability)]).read(x).write(&out).over(x.dims().count())?;
    Ok(out)
}

pub(super) fn noise(gpu: &Wgpu, like: &Array, noise: Noise, key: u64) -> Result<Array> {
    let out = like.fresh(like.dtype().computed_as(), *like.dims())?;
    let launch = gpu.launch_for(&out, Kernel::Noise).long(key).long(0).word(noise.digits(like.dtype()));
    launch.flag(noise == Noise::Normal).reals([0.0]).read(None).write(&out).over(out.dims().count())?;
    Ok(out)
}
