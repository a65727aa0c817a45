//! Channels in groups.

use typenum::{U1, UInt};

use super::arithmetic::Product;
use super::diagnostic::{Decoy, Never};
use super::table::ToNumber;
use super::{Const, Dim, Named, Per};

/// A number of groups that a layer can split its channels into: a size from 1 on, or a named axis.
#[diagnostic::on_unimplemented(
    message = "cannot split channels into `{Self}` groups",
    label = "expected a size from 1 to 1024, or a name declared with `dims!`",
    note = "a generic number needs the bound `Groups`"
)]
pub trait Groups: Dim {
    /// One group's part of the channels `C`: `C` itself if there is one group, and `C / Self` otherwise.
    type Share<C: Dim>: Dim;
}

#[diagnostic::do_not_recommend]
impl<const G: usize> Groups for Const<G>
where
    Self: ToNumber<Number: Shares>,
{
    type Share<C: Dim> = <<Self as ToNumber>::Number as Shares>::Share<C, Self>;
}

#[diagnostic::do_not_recommend]
impl<G: Named> Groups for G {
    type Share<C: Dim> = Per<C, G>;
}

pub trait Shares {
    type Share<C: Dim, G: Dim>: Dim;
}

impl Shares for U1 {
    type Share<C: Dim, G: Dim> = C;
}

impl<High, Middle, Low> Shares for UInt<UInt<High, Middle>, Low> {
    type Share<C: Dim, G: Dim> = Per<C, G>;
}

/// The channels of one group, of which there are `G`.
#[diagnostic::on_unimplemented(
    message = "cannot multiply `{Self}` channels by the number of groups",
    label = "a size is generic, or too unusual to multiply at compile time",
    note = "the layers `ConvTranspose1d` and `ConvTranspose2d` name their output channels, and need no such bound"
)]
pub trait InGroups<G>: Dim {
    /// The channels of all the groups.
    type Out: Dim;
}

#[diagnostic::do_not_recommend]
impl<C: Dim, G: Dim> InGroups<G> for C
where
    (): Product<(G, (C, ()))>,
{
    type Out = <() as Product<(G, (C, ()))>>::Out;
}

// A second impl makes the compiler report the rule, as `report_whole!` explains.
#[diagnostic::do_not_recommend]
impl<C: Dim, G> InGroups<G> for C
where
    Decoy<C>: Never,
{
    type Out = C;
}
