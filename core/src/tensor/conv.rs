//! Convolution.

use super::Tensor;
use crate::device::Float;
use crate::rules::{self, Sliding};
use crate::shape::check::enforce;
use crate::shape::{Dim, Images, ImagesOf, KernelOf, Shape, Signals, SignalsOf, Window1d, Window2d, window_check};
use crate::shape::{Slid1d, Slid2d, Slide};
use shapegrad_macros::primitive;

impl<S: Shape, E: Float> Tensor<S, E> {
    /// Convolves signals with a weight.
    ///
    /// As in PyTorch, the kernel is not flipped and the padding is zeros.
    ///
    /// Shape: `[N, I, L]`, a weight `[O, I, K]` and a bias `[O]` give `[N, O, L']`, as [`Slide`] says.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let (x, weight) = (Tensor::new([[[1.0, 3.0, 2.0, 6.0]]]), Tensor::new([[[-1.0, 1.0]]]));
    /// let y: Tensor<shape![1, 1, 3]> = x.conv1d(&weight, None, shape::Window::<2, 1>);
    /// assert_eq!(y.to_array(), [[[2.0, -1.0, 4.0]]]);
    /// ```
    ///
    /// # Panics
    /// If the window does not fit a named axis, or run-time channel counts differ.
    #[primitive]
    pub fn conv1d<I: Dim, O: Dim, K: Dim + KernelOf<W>, W: Window1d>(
        &self,
        weight: &Tensor<(O, I, K), E>,
        bias: Option<&Tensor<(O,), E>>,
        #[constant] _window: W,
    ) -> Tensor<Slid1d<S, O, W>, E>
    where
        S: SignalsOf<I, Length: Slide<W>>,
    {
        let sliding = Sliding { name: "conv1d", windows: &[W::SPEC] };
        rules::conv(sliding, &self.raw, &weight.raw, bias.map(|bias| &bias.raw), 1)
    }

    /// Convolves images with a weight.
    ///
    /// As in PyTorch, the kernel is not flipped and the padding is zeros.
    ///
    /// Shape: `[N, I, H, W]`, a weight `[O, I, KH, KW]` and a bias `[O]` give `[N, O, H', W']`, as [`Slide`] says.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let images = Tensor::<shape![8, 3, 32, 32]>::ones();
    /// let weight = Tensor::<shape![16, 3, 5, 5]>::ones();
    /// let maps: Tensor<shape![8, 16, 16, 16]> = images.conv2d(&weight, None, shape::Window::<5, 2, 2>);
    /// assert_eq!((maps.at([0, 0, 0, 0]), maps.at([0, 0, 1, 1])), (27.0, 75.0)); // A corner is partly padding.
    /// ```
    ///
    /// # Panics
    /// If the window does not fit a named axis, or run-time channel counts differ.
    #[primitive]
    pub fn conv2d<I: Dim, O: Dim, KH: Dim + KernelOf<W::Rows>, KW: Dim + KernelOf<W::Columns>, W: Window2d>(
        &self,
        weight: &Tensor<(O, I, KH, KW), E>,
        bias: Option<&Tensor<(O,), E>>,
        #[constant] _window: W,
    ) -> Tensor<Slid2d<S, O, W>, E>
    where
        S: ImagesOf<I, Height: Slide<W::Rows>, Width: Slide<W::Columns>>,
    {
        let sliding = Sliding { name: "conv2d", windows: &[W::Rows::SPEC, W::Columns::SPEC] };
        rules::conv(sliding, &self.raw, &weight.raw, bias.map(|bias| &bias.raw), 1)
    }

    /// [`conv1d`](Self::conv1d) on each of `groups` runs of channels.
    ///
    /// Shape: `[N, C, L]` and a weight `[O, C / groups, K]` give `[N, O, L']`, as [`Slide`] says.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let (x, weight) = (Tensor::new([[[1.0, 2.0], [3.0, 4.0]]]), Tensor::new([[[1.0, 1.0]], [[10.0, 10.0]]]));
    /// let y: Tensor<shape![1, 2, 1]> = x.grouped_conv1d(&weight, None, shape::Window::<2, 1>, Const::<2>);
    /// assert_eq!(y.to_array(), [[[3.0], [70.0]]]);
    /// ```
    ///
    /// # Panics
    /// If the window does not fit a named axis, or run-time channel counts do not fit the groups.
    #[primitive]
    pub fn grouped_conv1d<I: Dim, O: Dim, K: Dim + KernelOf<W>, W: Window1d, G: Dim>(
        &self,
        weight: &Tensor<(O, I, K), E>,
        bias: Option<&Tensor<(O,), E>>,
        #[constant] _window: W,
        groups: G,
    ) -> Tensor<Slid1d<S, O, W>, E>
    where
        S: Signals<Length: Slide<W>>,
    {
        const {
            enforce(window_check::groups(&S::Channels::FORMULA, &G::FORMULA, Some(&I::FORMULA)));
            enforce(window_check::groups(&O::FORMULA, &G::FORMULA, None));
        }
        let sliding = Sliding { name: "grouped_conv1d", windows: &[W::SPEC] };
        rules::conv(sliding, &self.raw, &weight.raw, bias.map(|bias| &bias.raw), groups.size())
    }

    /// [`conv2d`](Self::conv2d) on each of `groups` runs of channels.
    ///
    /// Shape: `[N, C, H, W]` and a weight `[O, C / groups, KH, KW]` give `[N, O, H', W']`, as [`Slide`] says.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let (x, weight) = (Tensor::<shape![1, 4, 3, 3]>::ones(), Tensor::<shape![2, 2, 3, 3]>::ones());
    /// let y: Tensor<shape![1, 2, 1, 1]> = x.grouped_conv2d(&weight, None, shape::Window::<3, 1>, Const::<2>);
    /// assert_eq!(y.to_vec(), [18.0, 18.0]);
    /// ```
    ///
    /// # Panics
    /// If the window does not fit a named axis, or run-time channel counts do not fit the groups.
    #[doc(alias = "depthwise")]
    #[primitive]
    pub fn grouped_conv2d<
        I: Dim,
        O: Dim,
        KH: Dim + KernelOf<W::Rows>,
        KW: Dim + KernelOf<W::Columns>,
        W: Window2d,
        G: Dim,
    >(
        &self,
        weight: &Tensor<(O, I, KH, KW), E>,
        bias: Option<&Tensor<(O,), E>>,
        #[constant] _window: W,
        groups: G,
    ) -> Tensor<Slid2d<S, O, W>, E>
    where
        S: Images<Height: Slide<W::Rows>, Width: Slide<W::Columns>>,
    {
        const {
            enforce(window_check::groups(&S::Channels::FORMULA, &G::FORMULA, Some(&I::FORMULA)));
            enforce(window_check::groups(&O::FORMULA, &G::FORMULA, None));
        }
        let sliding = Sliding { name: "grouped_conv2d", windows: &[W::Rows::SPEC, W::Columns::SPEC] };
        rules::conv(sliding, &self.raw, &weight.raw, bias.map(|bias| &bias.raw), groups.size())
    }
}
