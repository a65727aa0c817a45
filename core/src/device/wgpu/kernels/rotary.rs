//! Rotary position embedding.

use crate::Result;
use crate::device::gpu::tables::Table;
use crate::device::wgpu::Wgpu;
use crate::device::wgpu::catalogue::Kernel;
use crate::device::{Array, Rotation};
use std::f64::consts::TAU;

pub(super) fn rotate(gpu: &Wgpu, x: &Array, rotation: Rotation) -> Result<Array> {
    let ((_, time, width), out) = (x.dims().around(x.dims().len() - 2), x.fresh_like()?);
    if out.dims().count() == 0 || out.is_lost() {
        return Ok(out);
    }
    let (Rotation { interleaved, base, first_position, direction }, pairs) = (rotation, width / 2);
    let turns = |pair: usize| ((libm::pow(base, -(pair as f64) / pairs as f64) / TAU).fract() * 2_f64.powi(64)) as u64;
    let frequencies = gpu.tables.get(x.device(), Table::Turns { base, pairs }, || (0..pairs).map(turns).collect())?;
    let launch = gpu.launch_for(x, Kernel::Rotate).long(first_position as u64).sizes([time, pairs]).flag(interleaved);
    launch.reals([direction]).read(x).read(&frequencies).write(&out).over(x.dims().count() / 2)?;
    Ok(out)
}
