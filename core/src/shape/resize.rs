//! The shapes left by padding and repeating an axis.

use super::arithmetic::{Plus, Product};
use super::diagnostic::report_whole;
use super::tuple::Sealed;
use super::{Axis, Const, Shape};

/// Shapes whose axis `A` can take `BEFORE` and `AFTER` more entries, to a size that the compiler can work out.
///
/// A named axis keeps its name.
#[diagnostic::on_unimplemented(
    message = "cannot pad axis {A} of `{Self}` by {BEFORE} and {AFTER}",
    label = "the axis must exist, and its size must not be generic or too unusual to add to at compile time",
    note = "`pad_with` takes run-time margins; `fit` then names the result"
)]
pub trait Pad<const A: isize, const BEFORE: usize, const AFTER: usize>: Sealed {
    #[doc(hidden)]
    const INDEX: usize;
    /// The padded shape.
    type Out: Shape;
}

report_whole!([const A: isize, const BEFORE: usize, const AFTER: usize] Pad<A, BEFORE, AFTER> { const INDEX: usize = 0; });

type Both<const BEFORE: usize, const AFTER: usize> = <Const<BEFORE> as Plus<Const<AFTER>>>::Out;

#[diagnostic::do_not_recommend]
impl<S, const A: isize, const BEFORE: usize, const AFTER: usize> Pad<A, BEFORE, AFTER> for S
where
    Const<BEFORE>: Plus<Const<AFTER>>,
    S: Axis<A, Size: Plus<Both<BEFORE, AFTER>>>,
{
    const INDEX: usize = S::INDEX;
    type Out = S::With<<S::Size as Plus<Both<BEFORE, AFTER>>>::Out>;
}

/// Shapes whose axis `A` can be made `N` times as long. A named axis `D` becomes `N * D`.
#[diagnostic::on_unimplemented(
    message = "cannot repeat axis {A} of `{Self}` {N} times",
    label = "the axis must exist, and its size must not be generic or too unusual to multiply at compile time",
    note = "in generic code, `unsqueeze`, `expand` and `reshape` do the same"
)]
pub trait Repeat<const A: isize, const N: usize>: Sealed {
    #[doc(hidden)]
    const INDEX: usize;
    /// The longer shape.
    type Out: Shape;
}

report_whole!([const A: isize, const N: usize] Repeat<A, N> { const INDEX: usize = 0; });

type Factors<D, const N: usize> = (Const<N>, (D, ()));

#[diagnostic::do_not_recommend]
impl<S: Axis<A>, const A: isize, const N: usize> Repeat<A, N> for S
where
    (): Product<Factors<S::Size, N>>,
{
    const INDEX: usize = S::INDEX;
    type Out = S::With<<() as Product<Factors<S::Size, N>>>::Out>;
}
