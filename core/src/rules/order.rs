//! Ops that pick entries of an axis: by their rank, or by chance.

use super::discrete;
use crate::Rng;
use crate::device::{Array, DType, Order, Reduction, Scale, kernels};
use crate::error::ensure;
use crate::graph::{AnyTensor, Call, Form, replay, trace};

fn ensure_addressable(x: &Array, axis: usize) -> crate::Result<()> {
    let dims = x.dims();
    ensure!(u32::try_from(dims[axis]).is_ok(), "axis {axis} of shape {dims:?} is too long for u32 positions");
    Ok(())
}

fn ensure_choice(x: &Array, axis: usize) -> crate::Result<()> {
    ensure!(x.dims()[axis] > 0, "shape {:?} has no elements along axis {axis}", x.dims());
    ensure_addressable(x, axis)
}

/// The position of the first largest or smallest element along an axis, as `u32`.
#[track_caller]
pub(crate) fn position_of(x: &AnyTensor, axis: usize, reduction: Reduction) -> Call {
    let largest = reduction == Reduction::Max;
    discrete(if largest { "argmax" } else { "argmin" }, [x], move |x| {
        ensure_choice(x[0], axis)?;
        kernels::position_of(x[0], axis, largest)
    })
    .described(|| Form::Position { axis, largest })
}

/// The positions of the first `count` elements along an axis in sorted order, as `u32`.
#[track_caller]
pub(crate) fn ranking(x: &AnyTensor, axis: usize, count: usize, order: Order) -> Call {
    discrete("argsort", [x], move |x| {
        ensure!(count <= x[0].dims()[axis], "cannot take {count} entries from axis {axis} of shape {:?}", x[0].dims());
        ensure_addressable(x[0], axis)?;
        Ok(kernels::ranking(&x[0].with_last(axis), count, order)?.with_last(axis))
    })
    .described(|| Form::Ranking { axis, descending: order == Order::Descending })
}

/// The elements at the positions that `find` gives, and those positions, which may lack the axis.
#[track_caller]
pub(crate) fn with_positions(name: &'static str, x: &AnyTensor, axis: usize, find: Call) -> (Call, Call) {
    let positions = find.named(name).run();
    let dims = *positions.dims();
    let indices = if dims.len() < x.rank() { positions.reshape(dims.inserted(axis, 1)) } else { positions.clone() };
    (
        Call::composed(name, [x], move |x| x[0].gather(axis, &indices).reshape(dims)),
        Call::composed(name, [x], |_| positions),
    )
}

/// One random position along the last axis, as `u32`, with odds in proportion to the weights.
#[track_caller]
pub(crate) fn sample(name: &'static str, weights: &AnyTensor, scale: Scale, rng: &mut Rng) -> Call {
    let seed = replay::draw(|| trace::for_ops(|| rng.uniform().to_bits()));
    discrete(name, [weights], move |weights| {
        let (last, mut rng) = (weights[0].dims().len() - 1, Rng::new(seed));
        ensure_choice(weights[0], last)?;
        let uniform = Array::from_fn(weights[0].dims().removed(last), |_| trace::for_ops(|| rng.uniform()))?
            .on(weights[0].device())?;
        kernels::sample(&kernels::cast(weights[0], DType::F64)?, scale, &uniform)
    })
}
