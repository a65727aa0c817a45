//! Running sums, sorting and sampling.

use crate::Result;
use crate::device::cuda::Cuda;
use crate::device::cuda::launch::Teams;
use crate::device::kernels::cast;
use crate::device::{Array, Check, DType, Order, Scale};

/// The running sums of the middle axis. The totals of its spans are summed first, in the same way.
fn scan(cuda: &Cuda, x: &Array, (outer, len, inner): (usize, usize, usize), order: Order) -> Result<Array> {
    const SPAN: usize = 64;
    let spans = len.div_ceil(SPAN);
    let pass = |carries: Option<&Array>, out: &Array, wants_totals: bool| {
        let launch = cuda.launch_for(x, "order", "scan").read(x).read(carries).write(out).flag(wants_totals);
        launch.sizes([outer, len, inner, SPAN, spans]).flag(order == Order::Descending).over(outer * spans * inner);
    };
    let (sums, mut carries) = (x.fresh_like()?, None);
    if spans > 1 {
        let totals = x.fresh(x.dtype(), [outer, spans, inner].into())?;
        pass(None, &totals, true);
        carries = Some(scan(cuda, &totals, (outer, spans, inner), Order::Ascending)?);
    }
    pass(carries.as_ref(), &sums, false);
    Ok(sums)
}

pub(super) fn cumsum(cuda: &Cuda, array: &Array, axis: usize, order: Order) -> Result<Array> {
    let wide = cast(array, if array.dtype().is_float() { DType::F64 } else { DType::I64 })?.contiguous()?;
    cast(&scan(cuda, &wide, array.dims().around(axis), order)?, array.dtype())
}

pub(super) fn ranking(cuda: &Cuda, rows: &Array, count: usize, order: Order) -> Result<Array> {
    let (rows, last) = (rows.contiguous()?, rows.dims().len() - 1);
    let (total, len, mut sorted) = (rows.dims().count(), rows.dims()[last], None);
    for pass in 0..len.next_power_of_two().ilog2().max(1) {
        let merged = rows.fresh(DType::U32, *rows.dims())?;
        let launch = cuda.launch_for(&rows, "order", "merge").read(&rows).read(sorted.as_ref()).write(&merged);
        launch.sizes([total, len, 1 << pass]).flag(order == Order::Descending).over(total);
        sorted = Some(merged);
    }
    let sorted = sorted.expect("there is one pass or more");
    sorted.view(sorted.layout().sliced(last, 0, count, 1)).contiguous()
}

pub(super) fn sample(cuda: &Cuda, weights: &Array, scale: Scale, uniform: &Array) -> Result<Array> {
    let (weights, last) = (weights.contiguous()?, weights.dims().len() - 1);
    let ((rows, width, _), dims) = (weights.dims().around(last), weights.dims().removed(last));
    let (odds, teams) = (weights.fresh_like()?, Teams::new(rows, width));
    let launch = cuda.launch("order", "odds").teams(teams).read(&weights).write(&odds).size(width);
    launch.flag(scale == Scale::Logarithm).check(Check::Odds(scale), dims).by(teams);
    let (running, out) = (scan(cuda, &odds, (rows, width, 1), Order::Ascending)?, weights.fresh(DType::U32, dims)?);
    cuda.launch("order", "draw").read(&odds).read(&running).read(uniform).write(&out).sizes([rows, width]).over(rows);
    Ok(out)
}
