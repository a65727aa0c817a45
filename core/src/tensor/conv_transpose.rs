//! Transposed convolution.

use super::Tensor;
use crate::device::Float;
use crate::rules::{self, Sliding};
use crate::shape::check::enforce;
use crate::shape::{Dim, ImagesOf, KernelOf, Shape, SignalsOf, Window1d, Window2d, window_check};
use crate::shape::{InGroups, Spread, Spread1d, Spread2d};
use shapegrad_macros::primitive;

impl<S: Shape, E: Float> Tensor<S, E> {
    /// The transpose of [`conv1d`](Self::conv1d): `[N, I, L]` and a weight `[I, O, K]` give `[N, O, L']` as
    /// [`Spread`] says.
    ///
    /// # Panics
    /// If the padding leaves nothing of a named axis, or run-time channel counts differ.
    #[primitive]
    pub fn conv_transpose1d<I: Dim, O: Dim, K: Dim + KernelOf<W>, W: Window1d>(
        &self,
        weight: &Tensor<(I, O, K), E>,
        bias: Option<&Tensor<(O,), E>>,
        #[constant] _window: W,
    ) -> Tensor<Spread1d<S, O, W>, E>
    where
        S: SignalsOf<I, Length: Spread<W>>,
    {
        const {
            enforce(window_check::transposed(W::SPEC));
        }
        let sliding = Sliding { name: "conv_transpose1d", windows: &[W::SPEC] };
        rules::conv_transpose(sliding, &self.raw, &weight.raw, bias.map(|bias| &bias.raw), 1)
    }

    /// The transpose of [`conv2d`](Self::conv2d): `[N, I, H, W]` and a weight `[I, O, KH, KW]` give `[N, O, H', W']` as
    /// [`Spread`] says.
    ///
    /// # Panics
    /// If the padding leaves nothing of a named axis, or run-time channel counts differ.
    #[primitive]
    pub fn conv_transpose2d<I: Dim, O: Dim, KH: Dim + KernelOf<W::Rows>, KW: Dim + KernelOf<W::Columns>, W: Window2d>(
        &self,
        weight: &Tensor<(I, O, KH, KW), E>,
        bias: Option<&Tensor<(O,), E>>,
        #[constant] _window: W,
    ) -> Tensor<Spread2d<S, O, W>, E>
    where
        S: ImagesOf<I, Height: Spread<W::Rows>, Width: Spread<W::Columns>>,
    {
        const {
            enforce(window_check::transposed(W::Rows::SPEC));
            enforce(window_check::transposed(W::Columns::SPEC));
        }
        let sliding = Sliding { name: "conv_transpose2d", windows: &[W::Rows::SPEC, W::Columns::SPEC] };
        rules::conv_transpose(sliding, &self.raw, &weight.raw, bias.map(|bias| &bias.raw), 1)
    }

    /// [`conv_transpose1d`](Self::conv_transpose1d) on each of `groups` runs of channels. The weight is `[I, O, K]`, and
    /// the result has `groups * O` channels.
    #[primitive]
    pub fn grouped_conv_transpose1d<I: Dim, O: InGroups<G>, K: Dim + KernelOf<W>, W: Window1d, G: Dim>(
        &self,
        weight: &Tensor<(I, O, K), E>,
        bias: Option<&Tensor<(<O as InGroups<G>>::Out,), E>>,
        #[constant] _window: W,
        groups: G,
    ) -> Tensor<Spread1d<S, <O as InGroups<G>>::Out, W>, E>
    where
        S: SignalsOf<I, Length: Spread<W>>,
    {
        const {
            enforce(window_check::transposed(W::SPEC));
            enforce(window_check::groups(&I::FORMULA, &G::FORMULA, None));
        }
        let sliding = Sliding { name: "grouped_conv_transpose1d", windows: &[W::SPEC] };
        rules::conv_transpose(sliding, &self.raw, &weight.raw, bias.map(|bias| &bias.raw), groups.size())
    }

    /// [`conv_transpose2d`](Self::conv_transpose2d) on each of `groups` runs of channels. The weight is `[I, O, KH, KW]`, and
    /// the result has `groups * O` channels.
    #[primitive]
    pub fn grouped_conv_transpose2d<
        I: Dim,
        O: InGroups<G>,
        KH: Dim + KernelOf<W::Rows>,
        KW: Dim + KernelOf<W::Columns>,
        W: Window2d,
        G: Dim,
    >(
        &self,
        weight: &Tensor<(I, O, KH, KW), E>,
        bias: Option<&Tensor<(<O as InGroups<G>>::Out,), E>>,
        #[constant] _window: W,
        groups: G,
    ) -> Tensor<Spread2d<S, <O as InGroups<G>>::Out, W>, E>
    where
        S: ImagesOf<I, Height: Spread<W::Rows>, Width: Spread<W::Columns>>,
    {
        const {
            enforce(window_check::transposed(W::Rows::SPEC));
            enforce(window_check::transposed(W::Columns::SPEC));
            enforce(window_check::groups(&I::FORMULA, &G::FORMULA, None));
        }
        let sliding = Sliding { name: "grouped_conv_transpose2d", windows: &[W::Rows::SPEC, W::Columns::SPEC] };
        rules::conv_transpose(sliding, &self.raw, &weight.raw, bias.map(|bias| &bias.raw), groups.size())
    }
}
