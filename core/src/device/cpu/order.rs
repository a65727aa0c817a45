//! Kernels that depend on the order of an axis: running sums, ranks and sampling.

use super::reduce::Reducible;
use super::{cast, chunk_len, threads};
use crate::device::{Array, Check, DType, Element, Order, Scale, with_number, with_type};
use crate::{Error, Result};

pub(crate) fn cumsum(array: &Array, axis: usize, order: Order) -> Result<Array> {
    fn run<'a, T: Reducible>(rows: impl Iterator<Item = &'a mut [T]>) {
        rows.reduce(|previous, row| {
            row.iter_mut().zip(previous).for_each(|(sum, previous)| *sum = sum.plus(*previous));
            row
        });
    }
    let mut sums = cast(array, if array.dtype().is_float() { DType::F64 } else { DType::I64 })?;
    sums.make_writable()?;
    let (_, len, inner) = array.dims().around(axis);
    with_type!(sums.dtype(), T => for block in sums.values_mut::<T>().chunks_exact_mut((len * inner).max(1)) {
        let rows = block.chunks_exact_mut(inner);
        if order == Order::Ascending { run(rows) } else { run(rows.rev()) }
    }; F64 => f64, I64 => i64);
    cast(&sums, array.dtype())
}

pub(crate) fn ranking(rows: &Array, count: usize, order: Order) -> Result<Array> {
    let (rows, last) = (rows.contiguous()?, rows.dims().len() - 1);
    let (len, mut positions) = (rows.dims()[last], Array::stale(DType::U32, rows.dims().with(last, count))?);
    if count == 0 {
        return Ok(positions);
    }
    let per_task = chunk_len(positions.dims().count() / count, len * 16);
    let flip = if order == Order::Ascending { 0 } else { !0 };
    threads::for_each_chunk(positions.values_mut::<u32>(), per_task * count, |task, positions| {
        let mut ranked: Vec<(i64, u32)> = Vec::with_capacity(len);
        for (row, positions) in (task * per_task..).zip(positions.chunks_exact_mut(count)) {
            ranked.clear();
            with_number!(rows.dtype(), T => {
                let keys = rows.values::<T>()[row * len..][..len].iter().map(|&element| key(element) ^ flip);
                ranked.extend(keys.zip(0..=u32::MAX));
            });
            ranked.select_nth_unstable(count - 1);
            ranked[..count].sort_unstable();
            positions.iter_mut().zip(&ranked).for_each(|(slot, ranked)| *slot = ranked.1);
        }
    });
    Ok(positions)
}

/// An integer in the order of the elements, so that one sort serves every type. Both zeros tie, and so do all NaNs,
/// above every number.
#[inline(always)]
fn key<E: Element>(element: E) -> i64 {
    if !E::DTYPE.is_float() {
        return element.to_integer();
    }
    let value = element.to_float();
    let size = value.abs().to_bits().cast_signed();
    match value {
        _ if value.is_nan() => i64::MAX,
        ..0.0 => -size,
        _ => size,
    }
}

pub(crate) fn sample(weights: &Array, scale: Scale, uniform: &Array) -> Result<Array> {
    let (weights, last) = (weights.contiguous()?, weights.dims().len() - 1);
    let mut positions = Array::stale(DType::U32, weights.dims().removed(last))?;
    let (dims, mut running) = (*positions.dims(), Vec::new());
    let rows = weights.values::<f64>().chunks_exact(weights.dims()[last]);
    for (flat, (row, position)) in rows.zip(positions.values_mut::<u32>()).enumerate() {
        let top = row.iter().copied().fold(f64::LOWEST, f64::larger);
        let lowest = if scale == Scale::Logarithm { f64::NEG_INFINITY } else { 0.0 };
        if !(top > lowest && top.is_finite() && row.iter().all(|&weight| weight >= lowest)) {
            return Err(Error::Invalid(Check::Odds(scale).failure(0, flat, dims)));
        }
        let mut total = 0.0;
        running.clear();
        running.extend(row.iter().map(|&weight| {
            total += if matches!(scale, Scale::Logarithm) { (weight - top).exp() } else { weight / top };
            total
        }));
        let threshold = (uniform.values::<f64>()[flat] * total).min(total.next_down());
        *position = running.partition_point(|&sum| sum <= threshold) as u32;
    }
    Ok(positions)
}
