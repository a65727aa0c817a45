//! Running sums, sorting and sampling.

use crate::Result;
use crate::device::cuda::Cuda;
use crate::device::cuda::launch::Teams;
use crate::device::gpu::order::{Orders, SPAN, Scan, running_sums, scan};
use crate::device::{Array, Check, DType, Order, Scale};

impl Orders for Cuda {
    fn scan_spans(&self, scan: &Scan<'_>, carries: Option<&Array>, out: &Array, wants_totals: bool) -> Result<()> {
        let (Scan { x, extent: [outer, len, inner], spans, order }, launch) =
            (*scan, self.launch_for(out, "order", "scan"));
        let launch = launch.read(x).read(carries).write(out).flag(wants_totals);
        launch.sizes([outer, len, inner, SPAN, spans]).flag(order == Order::Descending).over(outer * spans * inner);
        Ok(())
    }

    fn merge(&self, rows: &Array, runs: Option<&Array>, merged: &Array, sizes: [usize; 2], order: Order) -> Result<()> {
        let (launch, total) = (self.launch_for(rows, "order", "merge"), rows.dims().count());
        launch
            .read(rows)
            .read(runs)
            .write(merged)
            .size(total)
            .sizes(sizes)
            .flag(order == Order::Descending)
            .over(total);
        Ok(())
    }
}

pub(super) fn cumsum(cuda: &Cuda, array: &Array, axis: usize, order: Order) -> Result<Array> {
    running_sums(cuda, array, axis, order, DType::F64)
}

pub(super) fn sample(cuda: &Cuda, weights: &Array, scale: Scale, uniform: &Array) -> Result<Array> {
    let (weights, last) = (weights.contiguous()?, weights.dims().len() - 1);
    let ((rows, width, _), dims) = (weights.dims().around(last), weights.dims().removed(last));
    let (odds, teams) = (weights.fresh_like()?, Teams::new(rows, width));
    let launch = cuda.launch("order", "odds").teams(teams).read(&weights).write(&odds).size(width);
    launch.flag(scale == Scale::Logarithm).check(Check::Odds(scale), dims).by(teams);
    let (running, out) = (scan(cuda, &odds, [rows, width, 1], Order::Ascending)?, weights.fresh(DType::U32, dims)?);
    cuda.launch("order", "draw").read(&odds).read(&running).read(uniform).write(&out).sizes([rows, width]).over(rows);
    Ok(out)
}
