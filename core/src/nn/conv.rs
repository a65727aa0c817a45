//! Convolution layers and their transposes.

use super::{Fill, Init, Layer, Module, Param, Setup};
use crate::device::Float;
use crate::error::ensure;
use crate::rules::{self, Sliding};
use crate::shape::check::enforce;
use crate::shape::{Const, Dim, Groups, ImagesOf, One, Shape, SignalsOf, Window, Window1d, Window2d, WindowSpec};
use crate::shape::{OutputPadding, Slid1d, Slid2d, Slide, Spread, Spread1d, Spread2d, window_check};
use crate::{Result, Tensor};
use shapegrad_macros::{differentiable, primitive};
use std::marker::PhantomData;

type Kernel<W> = <W as Window1d>::Kernel;

macro_rules! layers {
    ($(
        $(#[$doc:meta])*
        $alias:ident = $name:ident<W: $window:ident>, weight $weight:ty, windows [$($axis:ty),*], transposed $transposed:literal,
        [$($input:tt)*] => $output:ident, example $from:literal => $to:literal,
        then $settings:literal [$($setting:ident = $default:literal),*] => $fixed:ty;
    )*) => {$(
        #[doc = concat!("[`", stringify!($name), "`] with fixed sizes, in PyTorch's order: input channels, output channels,")]
        #[doc = concat!("kernel size, stride, padding, ", $settings, ".")]
        ///
        /// ```
        /// # use shapegrad::prelude::*;
        #[doc = concat!("let layer = nn::", stringify!($alias), "::<3, 16, 4, 2, 1>::init(&mut Rng::new(0));")]
        #[doc = concat!("let y = layer.forward(&Tensor::<shape!", $from, ">::ones());")]
        #[doc = concat!("assert_eq!(y.sizes(), ", $to, ");")]
        /// ```
        pub type $alias<
            const I: usize,
            const O: usize,
            const K: usize,
            const S: usize = 1,
            const P: usize = 0,
            $(const $setting: usize = $default,)*
            E = f32,
        > = $name<Const<I>, Const<O>, $fixed, Const<G>, E>;

        $(#[$doc])*
        ///
        /// `I`, `O` and the number of groups `G` can be fixed or named. As in PyTorch, both parameters start uniform
        /// within `1 / sqrt(n)`, where `n` is the size of the weight after its first axis.
        #[derive(Clone, Debug, Module)]
        #[module(custom_init)]
        #[non_exhaustive]
        pub struct $name<I: Dim, O: Dim, W: $window, G: Groups = One, E: Float = f32> {
            /// In PyTorch's layout.
            pub weight: Param<$weight, E>,
            /// One entry for each output channel.
            pub bias: Option<Param<(O,), E>>,
            groups: usize,
            types: PhantomData<(I, W, G)>,
        }

        impl<I: Dim, O: Dim, W: $window, G: Groups, E: Float> $name<I, O, W, G, E> {
            #[doc = concat!("The same layer with no bias. In a derived model, write `#[module(adjust = ", stringify!($name), "::without_bias)]`.")]
            #[must_use]
            pub fn without_bias(self) -> Self {
                $name { bias: None, ..self }
            }
        }

        #[differentiable]
        impl<I: Dim, O: Dim, W: $window, G: Groups, E: Float> $name<I, O, W, G, E> {
            /// Applies the layer.
            #[track_caller]
            pub fn forward<S: $($input)*>(&self, x: &Tensor<S, E>) -> Tensor<$output<S, O, W>, E> {
                const {
                    enforce(window_check::groups(&I::FORMULA, &G::FORMULA, None));
                    enforce(window_check::groups(&O::FORMULA, &G::FORMULA, None));
                    $(enforce(window_check::transposed(<$axis>::SPEC));)*
                };
                let sliding = const { Sliding { name: stringify!($alias), windows: &[$(<$axis>::SPEC),*] } };
                x.layer_conv::<$weight, O, $output<S, O, W>>(&self.weight, self.bias.as_deref(), sliding, self.groups, $transposed)
            }
        }

        #[differentiable]
        impl<I: Dim, O: Dim, W: $window, G: Groups, E: Float, S: $($input)*> Layer<Tensor<S, E>> for $name<I, O, W, G, E> {
            type Output = Tensor<$output<S, O, W>, E>;

            #[track_caller]
            fn forward(&self, x: &Tensor<S, E>) -> Self::Output {
                $name::forward(self, x)
            }
        }

        #[diagnostic::do_not_recommend]
        impl<I: Dim, O: Dim, W: $window, G: Groups, E: Float> Init for $name<I, O, W, G, E> {
            fn build(setup: &mut Setup<'_>) -> Result<Self> {
                let (channels, groups) = ([setup.axis::<I>()?.size(), setup.axis::<O>()?.size()], setup.axis::<G>()?.size());
                let fill = default_fill(channels, groups, &[$(<$axis>::SPEC),*], $transposed)?;
                Ok($name { weight: setup.param(fill)?, bias: Some(setup.param(fill)?), groups, types: PhantomData })
            }
        }
    )*};
}

layers! {
    /// [`Tensor::conv1d`] with window `W`, from `[N, I, L]` to `[N, O, L']`. The weight is `[O, I / G, K]`.
    Conv1d = Conv1dOf<W: Window1d>, weight (O, G::Share<I>, Kernel<W>), windows [W], transposed false,
    [SignalsOf<I, Length: Slide<W>>] => Slid1d, example "[1, 3, 8]" => "[1, 16, 4]",
    then "dilation and groups" [D = 1, G = 1] => Window<K, S, P, D>;

    /// [`Tensor::conv2d`] with window `W`, from `[N, I, H, W]` to `[N, O, H', W']`. The weight is `[O, I / G, KH, KW]`.
    Conv2d = Conv2dOf<W: Window2d>, weight (O, G::Share<I>, Kernel<W::Rows>, Kernel<W::Columns>),
    windows [W::Rows, W::Columns], transposed false,
    [ImagesOf<I, Height: Slide<W::Rows>, Width: Slide<W::Columns>>] => Slid2d, example "[1, 3, 8, 6]" => "[1, 16, 4, 3]",
    then "dilation and groups" [D = 1, G = 1] => Window<K, S, P, D>;

    /// [`Tensor::conv_transpose1d`] with window `W`, from `[N, I, L]` to `[N, O, L']`. The weight is `[I, O / G, K]`.
    ///
    /// For output padding, `W` is such as `OutputPadding<Window<3, 2, 1>, 1>`.
    ConvTranspose1d = ConvTranspose1dOf<W: Window1d>, weight (I, G::Share<O>, Kernel<W>), windows [W], transposed true,
    [SignalsOf<I, Length: Spread<W>>] => Spread1d, example "[1, 3, 8]" => "[1, 16, 16]",
    then "output padding, groups and dilation" [OP = 0, G = 1, D = 1] => OutputPadding<Window<K, S, P, D>, OP>;

    /// [`Tensor::conv_transpose2d`] with window `W`, from `[N, I, H, W]` to `[N, O, H', W']`. The weight is
    /// `[I, O / G, KH, KW]`.
    ///
    /// For output padding, `W` is such as `OutputPadding<Window<3, 2, 1>, 1>`.
    ConvTranspose2d = ConvTranspose2dOf<W: Window2d>, weight (I, G::Share<O>, Kernel<W::Rows>, Kernel<W::Columns>),
    windows [W::Rows, W::Columns], transposed true,
    [ImagesOf<I, Height: Spread<W::Rows>, Width: Spread<W::Columns>>] => Spread2d, example "[1, 3, 8, 6]" => "[1, 16, 16, 12]",
    then "output padding, groups and dilation" [OP = 0, G = 1, D = 1] => OutputPadding<Window<K, S, P, D>, OP>;
}

fn default_fill(
    [inputs, outputs]: [usize; 2],
    groups: usize,
    windows: &[WindowSpec],
    transposed: bool,
) -> Result<Fill> {
    ensure!(
        groups > 0 && inputs.is_multiple_of(groups) && outputs.is_multiple_of(groups),
        "cannot split {inputs} input and {outputs} output channels into {groups} groups"
    );
    let share = if transposed { outputs } else { inputs } / groups;
    Ok(Fill::fan_in(windows.iter().map(|window| window.kernel).fold(share, usize::saturating_mul)))
}

impl<S: Shape, E: Float> Tensor<S, E> {
    /// Any of the convolutions, for a layer whose own bounds have settled the shape `R` of the result.
    #[primitive]
    fn layer_conv<Weight: Shape, O: Dim, R: Shape>(
        &self,
        weight: &Tensor<Weight, E>,
        bias: Option<&Tensor<(O,), E>>,
        #[constant] sliding: Sliding<'static>,
        groups: usize,
        transposed: bool,
    ) -> Tensor<R, E> {
        let bias = bias.map(|bias| &bias.raw);
        if transposed {
            rules::conv_transpose(sliding, &self.raw, &weight.raw, bias, groups)
        } else {
            rules::conv(sliding, &self.raw, &weight.raw, bias, groups)
        }
    }
}
