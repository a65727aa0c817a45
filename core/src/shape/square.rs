//! Square matrices, and the systems that they solve.

use super::tuple::Sealed;
use super::{Dim, Shape};

/// Shapes `(.., N, N)`.
#[diagnostic::on_unimplemented(
    message = "shape `{Self}` is not square",
    label = "expected square matrices, `(.., N, N)`"
)]
pub trait Square: Sealed {
    /// The leading axes.
    type Batch: Shape;
}

/// Shapes `(.., N, N)` that can be solved for a right side `R`: `(.., N)` or `(.., N, K)`.
#[diagnostic::on_unimplemented(
    message = "cannot solve a system of shape `{Self}` for a right side of shape `{R}`",
    label = "expected `(.., N, N)` with `(.., N)` or `(.., N, K)`",
    note = "the leading axes must be equal; `expand` repeats a matrix along new ones"
)]
pub trait Solve<R>: Sealed {}

macro_rules! squares {
    ($([$($batch:ident)*])*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($batch: Dim,)* N: Dim> Square for ($($batch,)* N, N) {
            type Batch = ($($batch,)*);
        }

        #[diagnostic::do_not_recommend]
        impl<$($batch,)* N> Solve<($($batch,)* N,)> for ($($batch,)* N, N) {}

        #[diagnostic::do_not_recommend]
        impl<$($batch,)* N, K> Solve<($($batch,)* N, K)> for ($($batch,)* N, N) {}
    )*};
}
squares!([] [A] [A B] [A B C] [A B C D]);
