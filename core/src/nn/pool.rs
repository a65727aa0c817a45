//! Pooling, upsampling and flattening as layers, for chains.

use super::{Layer, Module};
use crate::device::Float;
use crate::rules::Interpolation;
use crate::shape::{self, Const, Images, Resized, Scaled, Signals, Slid1d, Slid2d, Slide, Window, Window1d, Window2d};
use crate::tensor::Tensor;
use shapegrad_macros::differentiable;
use std::marker::PhantomData;

/// Implements [`Layer`] for a type that holds nothing, as one expression of its input.
macro_rules! unit_layers {
    ($([$($generics:tt)*] $layer:ty, [$($input:tt)*] => $output:ty, |$x:ident| $body:expr;)*) => {$(
        #[differentiable]
        impl<S: $($input)*, E: Float, $($generics)*> Layer<Tensor<S, E>> for $layer {
            type Output = Tensor<$output, E>;

            #[track_caller]
            fn forward(&self, $x: &Tensor<S, E>) -> Self::Output {
                $body
            }
        }
    )*};
}

/// [`MaxPool1dOf`] by kernel size, stride and padding. As in PyTorch, the stride is the kernel size unless given.
pub type MaxPool1d<const K: usize, const S: usize = K, const P: usize = 0> = MaxPool1dOf<Window<K, S, P>>;

/// [`MaxPool2dOf`] by kernel size, stride and padding. As in PyTorch, the stride is the kernel size unless given.
///
/// ```
/// # use shapegrad::prelude::*;
/// let pool = nn::MaxPool2d::<2>::default();
/// assert_eq!(pool.forward(&Tensor::new([[[[1.0_f32, 4.0], [3.0, 2.0]]]])).to_vec(), [4.0]);
/// ```
pub type MaxPool2d<const K: usize, const S: usize = K, const P: usize = 0> = MaxPool2dOf<Window<K, S, P>>;

/// [`AvgPool1dOf`] by kernel size, stride and padding. As in PyTorch, the stride is the kernel size unless given.
pub type AvgPool1d<const K: usize, const S: usize = K, const P: usize = 0> = AvgPool1dOf<Window<K, S, P>>;

/// [`AvgPool2dOf`] by kernel size, stride and padding. As in PyTorch, the stride is the kernel size unless given.
pub type AvgPool2d<const K: usize, const S: usize = K, const P: usize = 0> = AvgPool2dOf<Window<K, S, P>>;

/// [`Tensor::max_pool1d_with`] as a layer.
#[derive(Clone, Copy, Debug, Default, Module)]
pub struct MaxPool1dOf<W: Window1d>(PhantomData<W>);

/// [`Tensor::max_pool2d_with`] as a layer.
#[derive(Clone, Copy, Debug, Default, Module)]
pub struct MaxPool2dOf<W: Window2d>(PhantomData<W>);

/// [`Tensor::avg_pool1d_with`] as a layer.
#[derive(Clone, Copy, Debug, Default, Module)]
pub struct AvgPool1dOf<W: Window1d, const COUNT_INCLUDE_PAD: bool = true>(PhantomData<W>);

/// [`Tensor::avg_pool2d_with`] as a layer.
#[derive(Clone, Copy, Debug, Default, Module)]
pub struct AvgPool2dOf<W: Window2d, const COUNT_INCLUDE_PAD: bool = true>(PhantomData<W>);

/// [`Tensor::adaptive_max_pool2d`] as a layer.
#[derive(Clone, Copy, Debug, Default, Module)]
pub struct AdaptiveMaxPool2d<const H: usize, const W: usize = H>;

/// [`Tensor::adaptive_avg_pool2d`] as a layer.
#[derive(Clone, Copy, Debug, Default, Module)]
pub struct AdaptiveAvgPool2d<const H: usize, const W: usize = H>;

/// [`Tensor::upsample`] as a layer. It starts as [`Interpolation::Nearest`].
#[derive(Clone, Copy, Debug, Default, Module)]
#[non_exhaustive]
pub struct Upsample<const SCALE: usize> {
    /// How it fills in values.
    #[module(skip)]
    pub mode: Interpolation,
}

impl<const SCALE: usize> Upsample<SCALE> {
    /// The same layer with another way to fill in values.
    #[must_use]
    pub fn mode(self, mode: Interpolation) -> Self {
        Upsample { mode }
    }
}

/// Merges every axis after the first, as `flatten::<1>()` does.
#[derive(Clone, Copy, Debug, Default, Module)]
pub struct Flatten;

unit_layers! {
    [W: Window1d] MaxPool1dOf<W>, [Signals<Length: Slide<W>>] => Slid1d<S, S::Channels, W>,
    |x| x.max_pool1d_with(W::default());

    [W: Window2d] MaxPool2dOf<W>, [Images<Height: Slide<W::Rows>, Width: Slide<W::Columns>>] => Slid2d<S, S::Channels, W>,
    |x| x.max_pool2d_with(W::default());

    [W: Window1d, const PAD: bool] AvgPool1dOf<W, PAD>, [Signals<Length: Slide<W>>] => Slid1d<S, S::Channels, W>,
    |x| x.avg_pool1d_with(W::default(), PAD);

    [W: Window2d, const PAD: bool] AvgPool2dOf<W, PAD>,
    [Images<Height: Slide<W::Rows>, Width: Slide<W::Columns>>] => Slid2d<S, S::Channels, W>,
    |x| x.avg_pool2d_with(W::default(), PAD);

    [const H: usize, const W: usize] AdaptiveMaxPool2d<H, W>, [Images] => Resized<S, Const<H>, Const<W>>,
    |x| x.adaptive_max_pool2d::<H, W>();

    [const H: usize, const W: usize] AdaptiveAvgPool2d<H, W>, [Images] => Resized<S, Const<H>, Const<W>>,
    |x| x.adaptive_avg_pool2d::<H, W>();

    [] Flatten, [shape::Shape + shape::Flatten<1, -1>] => <S as shape::Flatten<1, -1>>::Out,
    |x| x.flatten::<1>();
}

#[differentiable]
impl<S, E: Float, const SCALE: usize> Layer<Tensor<S, E>> for Upsample<SCALE>
where
    S: Images<Height: Scaled<SCALE>, Width: Scaled<SCALE>>,
{
    type Output = Tensor<Resized<S, <S::Height as Scaled<SCALE>>::Out, <S::Width as Scaled<SCALE>>::Out>, E>;

    #[track_caller]
    fn forward(&self, x: &Tensor<S, E>) -> Self::Output {
        x.upsample::<SCALE>(self.mode)
    }
}
