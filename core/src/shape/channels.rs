//! Batches of signals and of images.

use super::{Dim, Dyn, Shape};

/// The names that [`Signals`] and [`Images`] give their axes.
///
/// Every tuple has them all, with [`Dyn`] for those that it lacks. If a method's result could not be named, the
/// compiler would say only that the method does not apply, and not why.
pub trait Spatial: Shape {
    /// Axis 0.
    type Batch: Dim;
    /// Axis 1.
    type Channels: Dim;
    /// Axis 2 of signals.
    type Length: Dim;
    /// Axis 2 of images.
    type Height: Dim;
    /// Axis 3 of images.
    type Width: Dim;
}

macro_rules! spatial {
    ($([$($axis:ident)*] $batch:ident $channels:ident $length:ident $height:ident $width:ident;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($axis: Dim),*> Spatial for ($($axis,)*) {
            type Batch = $batch;
            type Channels = $channels;
            type Length = $length;
            type Height = $height;
            type Width = $width;
        }
    )*};
}
spatial! {
    [] Dyn Dyn Dyn Dyn Dyn;
    [A] Dyn Dyn Dyn Dyn Dyn;
    [A B] Dyn Dyn Dyn Dyn Dyn;
    [N C L] N C L Dyn Dyn;
    [N C H W] N C Dyn H W;
    [A B C D E] Dyn Dyn Dyn Dyn Dyn;
    [A B C D E F] Dyn Dyn Dyn Dyn Dyn;
}

/// The shapes `[batch, channels, length]`.
#[diagnostic::on_unimplemented(
    message = "expected shape `(batch, channels, length)`, found `{Self}`",
    label = "this takes a batch of signals, which has three axes",
    note = "`unsqueeze` adds an axis of size 1, for one signal or one channel"
)]
pub trait Signals: Spatial {}

#[diagnostic::do_not_recommend]
impl<N: Dim, C: Dim, L: Dim> Signals for (N, C, L) {}

/// The shapes `[batch, channels, height, width]`.
#[diagnostic::on_unimplemented(
    message = "expected shape `(batch, channels, height, width)`, found `{Self}`",
    label = "this takes a batch of images, which has four axes",
    note = "`unsqueeze` adds an axis of size 1, for one image or one channel"
)]
pub trait Images: Spatial {}

#[diagnostic::do_not_recommend]
impl<N: Dim, C: Dim, H: Dim, W: Dim> Images for (N, C, H, W) {}

/// The [`Signals`] that have channels `C`.
#[diagnostic::on_unimplemented(
    message = "expected shape `(batch, {C}, length)`, found `{Self}`",
    label = "the input must have three axes, and the channels that the weight takes",
    note = "`unsqueeze` adds an axis of size 1, for one signal or one channel"
)]
pub trait SignalsOf<C>: Spatial {}

#[diagnostic::do_not_recommend]
impl<S: Spatial, C: ChannelsOf<S, 3>> SignalsOf<C> for S {}

/// The [`Images`] that have channels `C`.
#[diagnostic::on_unimplemented(
    message = "expected shape `(batch, {C}, height, width)`, found `{Self}`",
    label = "the input must have four axes, and the channels that the weight takes",
    note = "`unsqueeze` adds an axis of size 1, for one image or one channel"
)]
pub trait ImagesOf<C>: Spatial {}

#[diagnostic::do_not_recommend]
impl<S: Spatial, C: ChannelsOf<S, 4>> ImagesOf<C> for S {}

// `C` is the subject here so that the compiler waits for the weight to settle it. Otherwise it would take `C` from
// the input, and report the weight as a bare type mismatch.
pub trait ChannelsOf<S, const RANK: usize> {}

impl<N, C, L> ChannelsOf<(N, C, L), 3> for C {}

impl<N, C, H, W> ChannelsOf<(N, C, H, W), 4> for C {}
