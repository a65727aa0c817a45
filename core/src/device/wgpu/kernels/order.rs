//! Running sums, sorting and sampling.

use crate::Result;
use crate::device::gpu::order::{Orders, SPAN, Scan, running_sums, scan};
use crate::device::kernels::cast;
use crate::device::wgpu::Wgpu;
use crate::device::wgpu::catalogue::Kernel;
use crate::device::{Array, Check, DType, Order, Scale};

impl Orders for Wgpu {
    fn scan_spans(&self, scan: &Scan<'_>, carries: Option<&Array>, out: &Array, wants_totals: bool) -> Result<()> {
        let Scan { x, extent: [outer, len, inner], spans, order } = *scan;
        let launch = self.launch_for(x, Kernel::Scan).sizes([len, inner, SPAN, spans]).flag(order == Order::Descending);
        launch.flag(wants_totals).read(x).read(carries).write(out).over(outer * spans * inner)
    }

    fn merge(&self, rows: &Array, runs: Option<&Array>, merged: &Array, sizes: [usize; 2], order: Order) -> Result<()> {
        let launch = self.launch_for(rows, Kernel::Merge).sizes(sizes).flag(order == Order::Descending);
        launch.read(rows).read(runs).write(merged).over(rows.dims().count())
    }
}

fn widest_float(gpu: &Wgpu) -> DType {
    if gpu.abilities.has_f64 { DType::F64 } else { DType::F32 }
}

pub(super) fn cumsum(gpu: &Wgpu, array: &Array, axis: usize, order: Order) -> Result<Array> {
    // An `f64` array stays one, so that an adapter without them refuses it.
    running_sums(gpu, array, axis, order, if array.dtype() == DType::F64 { DType::F64 } else { widest_float(gpu) })
}

pub(super) fn sample(gpu: &Wgpu, weights: &Array, scale: Scale, uniform: &Array) -> Result<Array> {
    let (weights, uniform) = (cast(weights, widest_float(gpu))?, cast(uniform, widest_float(gpu))?);
    let (odds, out) = (weights.fresh_like()?, uniform.fresh(DType::U32, *uniform.dims())?);
    let (rows, width) = (out.dims().count(), weights.dims()[out.dims().len()]);
    let launch = gpu.launch_for(&odds, Kernel::Odds).sizes([width]).flag(scale == Scale::Logarithm);
    launch.check(Check::Odds(scale), *out.dims()).read(&weights).write(&odds).by_teams(rows, gpu.team(width))?;
    let running = scan(gpu, &odds, [rows, width, 1], Order::Ascending)?;
    gpu.launch_for(&odds, Kernel::Draw)
        .sizes([width])
        .read(&odds)
        .read(&running)
        .read(&uniform)
        .write(&out)
        .over(rows)?;
    Ok(out)
}
