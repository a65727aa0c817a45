//! Transposed convolution.

use super::Tensor;
use crate::device::Float;
use crate::rules::{self, Sliding};
use crate::shape::check::enforce;
use crate::shape::{Dim, ImagesOf, KernelOf, Shape, SignalsOf, Window1d, Window2d, window_check};
use crate::shape::{InGroups, Spread, Spread1d, Spread2d};
use shapegrad_macros::primitive;

impl<S: Shape, E: Float> Tensor<S, E> {
    /// The transpose of [`conv1d`](Self::conv1d).
    ///
    /// Shape: `[N, I, L]`, a weight `[I, O, K]` and a bias `[O]` give `[N, O, L']`, as [`Spread`] says.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let (x, weight) = (Tensor::new([[[1.0, 2.0]]]), Tensor::new([[[1.0, 10.0]]]));
    /// let y: Tensor<shape![1, 1, 4]> = x.conv_transpose1d(&weight, None, shape::Window::<2, 2>);
    /// assert_eq!(y.to_array(), [[[1.0, 10.0, 2.0, 20.0]]]);
    /// ```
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

    /// The transpose of [`conv2d`](Self::conv2d).
    ///
    /// Shape: `[N, I, H, W]`, a weight `[I, O, KH, KW]` and a bias `[O]` give `[N, O, H', W']`, as [`Spread`] says.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let (x, weight) = (Tensor::new([[[[1.0, 2.0]]]]), Tensor::<shape![1, 1, 2, 2]>::ones());
    /// let y: Tensor<shape![1, 1, 2, 3]> = x.conv_transpose2d(&weight, None, shape::Window::<2, 1>);
    /// assert_eq!(y.to_array(), [[[[1.0, 3.0, 2.0]; 2]]]);
    /// ```
    ///
    /// # Panics
    /// If the padding leaves nothing of a named axis, or run-time channel counts differ.
    #[doc(alias = "deconv")]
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

    /// [`conv_transpose1d`](Self::conv_transpose1d) on each of `groups` runs of channels.
    ///
    /// Shape: `[N, I, L]` and a weight `[I, O, K]` give `[N, groups * O, L']`, as [`Spread`] says.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let (x, weight) = (Tensor::new([[[1.0], [2.0]]]), Tensor::new([[[1.0, 10.0]], [[3.0, 30.0]]]));
    /// let y: Tensor<shape![1, 2, 2]> = x.grouped_conv_transpose1d(&weight, None, shape::Window::<2, 1>, Const::<2>);
    /// assert_eq!(y.to_array(), [[[1.0, 10.0], [6.0, 60.0]]]);
    /// ```
    ///
    /// # Panics
    /// If the padding leaves nothing of a named axis, or run-time channel counts do not fit the groups.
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

    /// [`conv_transpose2d`](Self::conv_transpose2d) on each of `groups` runs of channels.
    ///
    /// Shape: `[N, I, H, W]` and a weight `[I, O, KH, KW]` give `[N, groups * O, H', W']`, as [`Spread`] says.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let (x, weight) = (Tensor::<shape![1, 4, 1, 1]>::ones(), Tensor::<shape![4, 1, 2, 2]>::ones());
    /// let y: Tensor<shape![1, 2, 2, 2]> = x.grouped_conv_transpose2d(&weight, None, shape::Window::<2, 2>, Const::<2>);
    /// assert_eq!(y.to_vec(), [2.0; 8]);
    /// ```
    ///
    /// # Panics
    /// If the padding leaves nothing of a named axis, or run-time channel counts do not fit the groups.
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
