//! Rules for ops that address entries of one axis.

use super::diagnostic::Same;
use super::tuple::Sealed;
use super::{Axis, Dim};

/// Shapes whose axis `A` can be addressed by a tensor of shape `I`, which equals `Self` on every other axis.
#[diagnostic::on_unimplemented(
    message = "a tensor of shape `{I}` does not line up with `{Self}` along axis {A}",
    label = "both must have that axis, and be equal on all the others",
    note = "to take whole entries of an axis by one list of indices, use `index_select`"
)]
pub trait Aligned<I, const A: isize>: Sealed {
    #[doc(hidden)]
    const INDEX: usize;
}

#[diagnostic::do_not_recommend]
impl<S: Axis<A, Rest: Same<I::Rest>>, I: Axis<A>, const A: isize> Aligned<I, A> for S {
    const INDEX: usize = S::INDEX;
}

/// Shapes with one axis, as a list of indices has.
#[diagnostic::on_unimplemented(
    message = "expected a list of indices with one axis, found shape `{Self}`",
    note = "`gather` takes an index for each element, and `embedding` takes rows by indices of any shape"
)]
pub trait IndexList: Sealed {
    /// The one axis.
    type Len: Dim;
}

#[diagnostic::do_not_recommend]
impl<D: Dim> IndexList for (D,) {
    type Len = D;
}

/// Shapes whose last two axes are equal, so that they have a main diagonal of that size.
#[diagnostic::on_unimplemented(
    message = "shape `{Self}` has no main diagonal",
    label = "expected square matrices, `(.., N, N)`"
)]
pub trait Diagonal: Axis<-1> {}

#[diagnostic::do_not_recommend]
impl<S: Axis<-1, Rest: Axis<-1, Size: Same<<S as Axis<-1>>::Size>>>> Diagonal for S {}
