//! Ops that lengthen an axis or reorder its entries.

use super::{concat, index_select};
use crate::graph::{AnyTensor, Border, Call, Form};

/// How many entries go before and after those of an axis.
#[derive(Clone, Copy)]
pub(crate) struct Margins {
    pub axis: usize,
    pub before: usize,
    pub after: usize,
}

/// Fills the margins with a value, which has no axes.
#[track_caller]
pub(crate) fn pad(x: &AnyTensor, Margins { axis, before, after }: Margins, value: AnyTensor) -> Call {
    let dims = *x.dims();
    Call::composed("pad", [x], move |x| {
        concat(&[&value.expand(dims.with(axis, before)), &x[0], &value.expand(dims.with(axis, after))], axis).run()
    })
}

/// Fills the margins with entries of the axis itself.
#[track_caller]
pub(crate) fn pad_from(x: &AnyTensor, Margins { axis, before, after }: Margins, border: Border) -> Call {
    let (dims, widest) = (x.dims(), before.max(after));
    let (name, needed) = match border {
        Border::Reflect => ("pad_reflect", widest.saturating_add(1)),
        Border::Replicate => ("pad_replicate", 1),
        Border::Circular => ("pad_circular", widest),
    };
    let size = dims[axis];
    assert!(
        widest == 0 || size >= needed,
        "{name}: a margin of {widest} needs {needed} or more entries along axis {axis}, but the shape is {dims:?}"
    );
    rearranged(name, x, axis, size.saturating_add(before).saturating_add(after), |i| match border {
        Border::Reflect => size - 1 - i.abs_diff(before).abs_diff(size - 1),
        Border::Replicate => i.saturating_sub(before).min(size - 1),
        Border::Circular => (i + size - before) % size,
    })
    .described(|| Form::Border { axis, before: before as isize, border })
}

#[track_caller]
pub(crate) fn flip(x: &AnyTensor, axis: usize) -> Call {
    let size = x.dims()[axis];
    rearranged("flip", x, axis, size, |i| size - 1 - i).described(|| Form::Flip { axis })
}

/// Moves each entry `shift` places on, and those that fall off the end to the start.
#[track_caller]
pub(crate) fn roll(x: &AnyTensor, axis: usize, shift: isize) -> Call {
    let size = x.dims()[axis];
    rearranged("roll", x, axis, size, |i| (i + size - shift.rem_euclid(size as isize) as usize) % size)
        .described(|| Form::Roll { axis, shift })
}

/// An axis of `len` entries, of which entry `i` is entry `source(i)` of `x`.
#[track_caller]
fn rearranged(name: &'static str, x: &AnyTensor, axis: usize, len: usize, source: impl Fn(usize) -> usize) -> Call {
    index_select(x, axis, &x.table_beside(name, [len].into(), |i| source(i) as i64)).named(name)
}

/// The whole axis, `times` times over.
#[track_caller]
pub(crate) fn repeat(x: &AnyTensor, axis: usize, times: usize) -> Call {
    repeated("repeat", x, axis, axis, times)
}

/// Each entry of the axis, `times` times in a row.
#[track_caller]
pub(crate) fn repeat_interleave(x: &AnyTensor, axis: usize, times: usize) -> Call {
    repeated("repeat_interleave", x, axis, axis + 1, times)
}

/// Broadcasts along a new axis beside `axis`, and merges the two.
#[track_caller]
fn repeated(name: &'static str, x: &AnyTensor, axis: usize, new_axis: usize, times: usize) -> Call {
    let dims = *x.dims();
    Call::composed(name, [x], move |x| {
        let copies = x[0].reshape(dims.inserted(new_axis, 1)).expand(dims.inserted(new_axis, times));
        copies.reshape(dims.with(axis, dims[axis] * times))
    })
}
