//! Running sums and sorting, in passes that each give a thread little to do.

use crate::Result;
use crate::device::kernels::cast;
use crate::device::{Array, DType, Order};

/// The elements that one thread of a scan adds up.
pub(in crate::device) const SPAN: usize = 64;

/// Running sums of the middle axis of a contiguous array.
#[derive(Clone, Copy)]
pub(in crate::device) struct Scan<'a> {
    pub x: &'a Array,
    pub extent: [usize; 3],
    pub spans: usize,
    pub order: Order,
}

pub(in crate::device) trait Orders {
    /// Fills `out` with each span's total, or with its running sums, which start from the carry of the span before.
    fn scan_spans(&self, scan: &Scan<'_>, carries: Option<&Array>, out: &Array, wants_totals: bool) -> Result<()>;
    /// Merges pairs of sorted runs of positions, which at first are each position alone. `sizes` are the lengths of a
    /// row and of a run.
    fn merge(&self, rows: &Array, runs: Option<&Array>, merged: &Array, sizes: [usize; 2], order: Order) -> Result<()>;
}

/// The running sums of the middle axis. The totals of its spans are summed first, in the same way.
pub(in crate::device) fn scan(gpu: &impl Orders, x: &Array, extent: [usize; 3], order: Order) -> Result<Array> {
    let spans = extent[1].div_ceil(SPAN);
    let (whole, sums, mut carries) = (Scan { x, extent, spans, order }, x.fresh_like()?, None);
    if spans > 1 {
        let extent = [extent[0], spans, extent[2]];
        let totals = x.fresh(x.dtype(), extent.into())?;
        gpu.scan_spans(&whole, None, &totals, true)?;
        carries = Some(scan(gpu, &totals, extent, Order::Ascending)?);
    }
    gpu.scan_spans(&whole, carries.as_ref(), &sums, false).map(|()| sums)
}

/// The running sums along an axis. Floats add up in the type `float`.
pub(in crate::device) fn running_sums(
    gpu: &impl Orders,
    array: &Array,
    axis: usize,
    order: Order,
    float: DType,
) -> Result<Array> {
    let wide = cast(array, if array.dtype().is_float() { float } else { DType::I64 })?.contiguous()?;
    cast(&scan(gpu, &wide, array.dims().around(axis).into(), order)?, array.dtype())
}

pub(in crate::device) fn ranking(gpu: &impl Orders, rows: &Array, count: usize, order: Order) -> Result<Array> {
    let (rows, last) = (rows.contiguous()?, rows.dims().len() - 1);
    let (len, mut sorted) = (rows.dims()[last], None);
    for pass in 0..len.next_power_of_two().ilog2().max(1) {
        let merged = rows.fresh(DType::U32, *rows.dims())?;
        gpu.merge(&rows, sorted.as_ref(), &merged, [len, 1 << pass], order)?;
        sorted = Some(merged);
    }
    let sorted = sorted.expect("there is one pass or more");
    sorted.view(sorted.layout().sliced(last, 0, count, 1)).contiguous()
}
