//! The shapes that norms take.

use super::diagnostic::Same;
use super::formula::Formula;
use super::text::Text;
use super::{Axis, Dim, Shape};

/// Shapes whose last axes are `W`, which has one axis or more. `S: Ends<D>` implies `S: EndsWith<(D,)>`.
#[diagnostic::on_unimplemented(
    message = "cannot normalise `{Self}` over `{W}`",
    label = "the shape must end with the axes of the weight and the bias"
)]
pub trait EndsWith<W>: Shape {}

#[diagnostic::do_not_recommend]
impl<S: Axis<-1, Size: Same<Last>>, Last> EndsWith<(Last,)> for S {}

macro_rules! longer {
    ($([$($axis:ident)*])*) => {$(
        #[diagnostic::do_not_recommend]
        impl<S, $($axis,)* Last> EndsWith<($($axis,)* Last)> for S
        where
            S: Axis<-1, Size: Same<Last>, Rest: EndsWith<($($axis,)*)>>,
        {}
    )*};
}
longer!([A] [A B] [A B C] [A B C D] [A B C D E]);

/// Shapes `(batch, C, ..)`, whose second axis holds `C` channels.
#[diagnostic::on_unimplemented(
    message = "expected shape `(batch, {C}, ..)`, found `{Self}`",
    label = "the second axis holds the channels, and must be `{C}`"
)]
pub trait Channels<C: Dim>: Axis<1, Size = C> {}

macro_rules! channels {
    ($([$($axis:ident)*])*) => {$(
        #[diagnostic::do_not_recommend]
        impl<Batch: Dim, C: Dim, $($axis: Dim),*> Channels<C> for (Batch, C, $($axis,)*) {}
    )*};
}
channels!([] [W] [H W] [D H W] [T D H W]);

/// A build-time check that `whole` splits into `parts` equal ones, if both are fixed. Each comes with its noun.
pub(crate) const fn splits(whole: &Formula, items: &str, parts: &Formula, groups: &str) -> Option<Text> {
    match (whole.fixed(), parts.fixed()) {
        (Some(whole), Some(parts)) if !whole.is_multiple_of(parts) => {
            let message = Text::new("cannot split ").number(whole).text(" ").text(items).text(" into ");
            Some(message.number(parts).text(" equal ").text(groups))
        }
        _ => None,
    }
}
