//! The shapes left by joining tensors and by splitting one.

use super::arithmetic::{Part, Plus};
use super::diagnostic::{Same, report_whole};
use super::tuple::Sealed;
use super::{Axis, Shape};

/// Shapes that join with `R` along axis `A`, to a size that the compiler can work out.
///
/// Fixed sizes add up. A named axis keeps its name, and of two names the left one is kept.
#[diagnostic::on_unimplemented(
    message = "cannot work out the size of axis {A} when `{Self}` and `{R}` are joined",
    label = "a size on that axis is generic, or too unusual to add at compile time",
    note = "name the joined axis: `.concat_as::<{A}, axis![P + 1]>()`"
)]
pub trait Concat<R, const A: isize>: Sealed {
    /// The joined shape.
    type Out: Shape;
}

report_whole!([R, const A: isize] Concat<R, A> {});

#[diagnostic::do_not_recommend]
impl<L: Axis<A, Size: Plus<R::Size>>, R: Axis<A>, const A: isize> Concat<R, A> for L {
    type Out = L::With<<L::Size as Plus<R::Size>>::Out>;
}

/// Shapes that equal `R` on every axis but `A`.
#[diagnostic::on_unimplemented(
    message = "cannot concat `{Self}` and `{R}` along axis {A}",
    label = "both must have that axis, and be equal on all the others"
)]
pub trait ConcatAs<R, const A: isize>: Sealed {
    #[doc(hidden)]
    const INDEX: usize;
}

#[diagnostic::do_not_recommend]
impl<L: Axis<A, Rest: Same<R::Rest>>, R: Axis<A>, const A: isize> ConcatAs<R, A> for L {
    const INDEX: usize = L::INDEX;
}

/// Shapes whose axis `A` splits into `N` equal parts.
#[diagnostic::on_unimplemented(
    message = "cannot split axis {A} of `{Self}` into {N} equal parts",
    label = "the axis must exist, and its size must be a known multiple of {N}",
    note = "if the size is generic or unusual, first `fit` the axis to `{N} * D`"
)]
pub trait Chunk<const A: isize, const N: usize>: Sealed {
    /// The position of the axis, counted from the front.
    #[doc(hidden)]
    const INDEX: usize;
    /// The shape of each part.
    type Out: Shape;
}

report_whole!([const A: isize, const N: usize] Chunk<A, N> { const INDEX: usize = 0; });

#[diagnostic::do_not_recommend]
impl<S: Axis<A, Size: Part<N>>, const A: isize, const N: usize> Chunk<A, N> for S {
    const INDEX: usize = S::INDEX;
    type Out = S::With<<S::Size as Part<N>>::Out>;
}
