//! The size of an axis after convolution, pooling or upsampling.
//!
//! These are the rules and their messages. `slide_arithmetic` implements them.

use super::arithmetic::Part;
use super::diagnostic::{Decoy, Never};
use super::{Const, Dim, Named, Spatial, Window2d};

/// Declares a rule on one axis. Its second impl never holds, and is there for the reason that `report_whole!` gives.
macro_rules! axis_rule {
    ($(#[$attribute:meta])* $rule:ident[$($generics:tt)*][$argument:ident]) => {
        $(#[$attribute])*
        pub trait $rule<$($generics)*>: Dim {
            /// The resulting axis.
            type Out: Dim;
        }

        #[diagnostic::do_not_recommend]
        impl<A: Dim, $($generics)*> $rule<$argument> for A
        where
            Decoy<A>: Never,
        {
            type Out = A;
        }
    };
}

axis_rule! {
    /// Axes that window `W` can slide over, leaving `(size + 2P - D(K - 1) - 1) / S + 1`, rounded down.
    ///
    /// A named axis keeps its name. So does any axis if the window keeps its size, as `Window<3, 1, 1>` does.
    #[diagnostic::on_unimplemented(
        message = "cannot slide `{W}` over an axis of `{Self}`",
        label = "the window must fit in the padded axis, and its kernel, stride and dilation must not be 0",
        note = "a generic axis needs a bound: `Strided`, `Pooled` or `Halves` for the usual windows, `Slide` for any",
        note = "a size above 1024 may be too unusual to compute at compile time; `fit` it to a named axis such as `Dyn`"
    )]
    Slide[W][W]
}

axis_rule! {
    /// Axes that a transposed convolution can spread, to `(size - 1)S - 2P + D(K - 1) + 1` plus any output padding.
    #[diagnostic::on_unimplemented(
        message = "cannot spread an axis of `{Self}` by the transpose of `{W}`",
        label = "the padding must leave some output, and the kernel, stride and dilation must not be 0",
        note = "a generic axis needs a bound: `Scaled` or `Halves` for the usual windows, `Spread` for any",
        note = "a size above 1024 may be too unusual to compute at compile time; `fit` it to a named axis such as `Dyn`"
    )]
    Spread[W][W]
}

axis_rule! {
    /// The bound for `size / S`, rounded up: what any window with stride `S` and `2P = D(K - 1)` leaves.
    ///
    /// `Window<3, 2, 1>` and `Window<1, 2>` are such windows, so both paths of a ResNet block end in this one type.
    #[diagnostic::on_unimplemented(
        message = "cannot take steps of {S} over an axis of `{Self}`",
        label = "neither can be 0, and a generic axis needs the bound `Strided<{S}>`",
        note = "a size above 1024 may be too unusual to compute at compile time; `fit` it to a named axis such as `Dyn`"
    )]
    Strided[const S: usize][S]
}

axis_rule! {
    /// The bound for `size / S`, rounded down: what `max_pool2d::<S>()` leaves, and `Window<4, 2, 1>` for 2.
    #[diagnostic::on_unimplemented(
        message = "cannot pool an axis of `{Self}` by {S}",
        label = "the axis must be at least {S} long, and a generic one needs the bound `Pooled<{S}>`",
        note = "a size above 1024 may be too unusual to compute at compile time; `fit` it to a named axis such as `Dyn`"
    )]
    Pooled[const S: usize][S]
}

axis_rule! {
    /// The bound for `size * S`: what `upsample::<S>` leaves, and the transposes of `Window<2, 2>` or `Window<4, 2, 1>`.
    #[diagnostic::on_unimplemented(
        message = "cannot scale an axis of `{Self}` by {S}",
        label = "neither can be 0, and a generic axis needs the bound `Scaled<{S}>`",
        note = "a size above 1024 may be too unusual to compute at compile time; `fit` it to a named axis such as `Dyn`"
    )]
    Scaled[const S: usize][S]
}

/// An even axis: the one bound that lets generic code go down by 2 and come back up to the same type, as U-Nets do.
///
/// A named axis is its own half, and its sizes are compared at run time.
#[diagnostic::on_unimplemented(
    message = "an axis of `{Self}` cannot be halved and doubled again",
    label = "the size must be even, and a generic axis needs the bound `Halves`",
    note = "a size above 1024 may be too unusual to compute at compile time; `fit` it to a named axis such as `Dyn`"
)]
pub trait Halves: Pooled<2, Out = <Self as Halves>::Half> + Strided<2, Out = <Self as Halves>::Half> {
    /// The axis of half the size.
    type Half: Scaled<2, Out = Self>;
}

#[diagnostic::do_not_recommend]
impl<const N: usize, Half: Scaled<2, Out = Self>> Halves for Const<N>
where
    Self: Pooled<2, Out = Half> + Strided<2, Out = Half> + Part<2>,
{
    type Half = Half;
}

#[diagnostic::do_not_recommend]
impl<A: Named> Halves for A {
    type Half = A;
}

/// Signals `S` after window `W` has slid over them, with `C` channels.
pub type Slid1d<S, C, W> = (<S as Spatial>::Batch, C, <<S as Spatial>::Length as Slide<W>>::Out);

/// Images `S` after window `W` has slid over them, with `C` channels.
pub type Slid2d<S, C, W> = (
    <S as Spatial>::Batch,
    C,
    <<S as Spatial>::Height as Slide<<W as Window2d>::Rows>>::Out,
    <<S as Spatial>::Width as Slide<<W as Window2d>::Columns>>::Out,
);

/// Signals `S` after a transposed convolution with window `W`, with `C` channels.
pub type Spread1d<S, C, W> = (<S as Spatial>::Batch, C, <<S as Spatial>::Length as Spread<W>>::Out);

/// Images `S` after a transposed convolution with window `W`, with `C` channels.
pub type Spread2d<S, C, W> = (
    <S as Spatial>::Batch,
    C,
    <<S as Spatial>::Height as Spread<<W as Window2d>::Rows>>::Out,
    <<S as Spatial>::Width as Spread<<W as Window2d>::Columns>>::Out,
);

/// Images `S` with height `H` and width `W`.
pub type Resized<S, H, W> = (<S as Spatial>::Batch, <S as Spatial>::Channels, H, W);
