//! The triangles and the diagonal of the matrices in the last two axes.

use super::{Span, choose, slice, unslice};
use crate::graph::{AnyTensor, Call, Form};

/// Zeroes what lies above a diagonal. Diagonal 0 is the main one, and positive ones lie above it.
#[track_caller]
pub(crate) fn tril(x: &AnyTensor, diagonal: isize) -> Call {
    band("tril", x, move |offset| offset <= diagonal).described(|| Form::Band { upper: false, diagonal })
}

/// Zeroes what lies below a diagonal.
#[track_caller]
pub(crate) fn triu(x: &AnyTensor, diagonal: isize) -> Call {
    band("triu", x, move |offset| offset >= diagonal).described(|| Form::Band { upper: true, diagonal })
}

#[track_caller]
fn band(name: &'static str, x: &AnyTensor, keeps: impl Fn(isize) -> bool) -> Call {
    let (rows, columns) = (x.dims()[x.rank() - 2], x.dims()[x.rank() - 1]);
    let mask = x.table_beside(name, [rows, columns].into(), |i| keeps((i % columns) as isize - (i / columns) as isize));
    choose(x, &mask, &x.scalar_like(0.0)).named(name)
}

/// Where the diagonal of a square matrix lies once its two axes are merged into `axis`.
fn diagonal_span(axis: usize, size: usize) -> Span {
    Span { axis, start: 0, len: size, step: size + 1 }
}

/// The main diagonal of square matrices.
#[track_caller]
pub(crate) fn diagonal(x: &AnyTensor) -> Call {
    let (dims, axis) = (*x.dims(), x.rank() - 2);
    let size = dims[axis];
    assert!(size == dims[axis + 1], "diagonal: the last two axes of shape {dims:?} differ");
    Call::composed("diagonal", [x], move |x| {
        slice(&x[0].reshape(dims.removed(axis).with(axis, size * size)), diagonal_span(axis, size)).run()
    })
}

/// Square matrices of zeros, with the last axis of `x` as their diagonal.
#[track_caller]
pub(crate) fn diag_embed(x: &AnyTensor) -> Call {
    let (axis, size) = (x.rank() - 1, x.dims()[x.rank() - 1]);
    let dims = x.dims().inserted(axis, size);
    Call::composed("diag_embed", [x], move |x| {
        unslice(&x[0], diagonal_span(axis, size), size.saturating_mul(size)).run().reshape(dims)
    })
}

#[cfg(feature = "linalg")]
impl AnyTensor {
    #[track_caller]
    pub(crate) fn tril(&self, diagonal: isize) -> AnyTensor {
        tril(self, diagonal).run()
    }
}
