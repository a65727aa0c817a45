//! Reductions.

use crate::Result;
use crate::device::wgpu::Wgpu;
use crate::device::wgpu::catalogue::Kernel;
use crate::device::{Array, DType, Reduction};

/// The most terms that one thread adds up, which bounds rounding error.
const TERMS: usize = 64;

pub(super) fn reduce_middle(gpu: &Wgpu, mut array: Array, extent: [usize; 3], reduction: Reduction) -> Result<Array> {
    let [outer, mut len, inner] = extent;
    while len != 1 {
        // Neighbouring threads read neighbours: in one row if it is contiguous, and otherwise in several columns.
        let team = if inner == 1 { gpu.team(len) } else { 1 };
        let spans = len.div_ceil(team * TERMS).max(1);
        let out = array.fresh(array.dtype(), [outer, spans, inner].into())?;
        let launch =
            gpu.launch_for(&array, Kernel::Reduce).sizes([array.layout().offset, len, inner, team * TERMS, spans]);
        launch.word(reduction as u32).read_view(&array).write(&out).by_teams(out.dims().count(), team)?;
        (array, len) = (out, spans);
    }
    Ok(array)
}

pub(super) fn position_of(gpu: &Wgpu, array: &Array, axis: usize, largest: bool) -> Result<Array> {
    let ((_, len, inner), out) = (array.dims().around(axis), array.fresh(DType::U32, array.dims().removed(axis))?);
    let reduction = if largest { Reduction::Max } else { Reduction::Min };
    let launch = gpu.launch_for(array, Kernel::Position).sizes([len, inner]).word(reduction as u32);
    launch.read(array).write(&out).by_teams(out.dims().count(), gpu.team(len))?;
    Ok(out)
}
