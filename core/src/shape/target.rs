//! Rules that ask for an exact shape, as a loss does of its target.

use super::diagnostic::{Decoy, Same};
use super::tuple::Sealed;
use super::{Axis, Shape};

/// Shapes equal to `R`. A loss uses it to refuse a target that would only broadcast.
#[diagnostic::on_unimplemented(
    message = "expected shape `{Self}`, found `{R}`",
    label = "the two shapes must be equal; they are not broadcast",
    note = "`squeeze` removes an axis of size 1, and `unsqueeze` adds one"
)]
pub trait SameShape<R>: Sealed {}

#[diagnostic::do_not_recommend]
impl<S: Shape> SameShape<S> for S {}

// From a lone impl the compiler would infer `R`, and then report the argument as a bare type mismatch.
#[diagnostic::do_not_recommend]
impl<S: Shape> SameShape<Decoy> for S {}

/// Shapes of scores that take class labels of shape `L`, which is `Self` without its last axis.
#[diagnostic::on_unimplemented(
    message = "labels of shape `{L}` do not fit scores of shape `{Self}`",
    label = "the labels must have the scores' shape without its last axis, which holds the classes"
)]
pub trait Labels<L>: Axis<-1> {}

#[diagnostic::do_not_recommend]
impl<S: Axis<-1, Rest: Same<L>>, L: Shape> Labels<L> for S {}

#[diagnostic::do_not_recommend]
impl<S: Axis<-1>> Labels<Decoy> for S {}

/// The shape of a scalar, which has no axes.
#[diagnostic::on_unimplemented(
    message = "expected a scalar, found a tensor of shape `{Self}`",
    label = "this needs a tensor with no axes",
    note = "`sum` and `mean` reduce a tensor to a scalar, and `select::<0>(i)` takes one entry of an axis"
)]
pub trait NoAxes: Sealed {}

#[diagnostic::do_not_recommend]
impl NoAxes for () {}
