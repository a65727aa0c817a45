//! Pooling with a window.

use super::Tensor;
use crate::device::Float;
use crate::rules::{self, Sliding};
use crate::shape::check::enforce;
use crate::shape::{Images, Shape, Signals, Slid1d, Slid2d, Slide, Window, Window1d, Window2d, window_check};
use shapegrad_macros::primitive;

impl<S: Shape, E: Float> Tensor<S, E> {
    /// The largest value of each run of `K`, from `[N, C, L]` to `[N, C, L / K]`, rounded down.
    ///
    /// The gradient goes to the first of equal values. A NaN beats every number.
    #[primitive]
    pub fn max_pool1d<const K: usize>(&self) -> Tensor<Slid1d<S, S::Channels, Window<K, K>>, E>
    where
        S: Signals<Length: Slide<Window<K, K>>>,
    {
        rules::max_pool(Sliding { name: "max_pool1d", windows: &[Window::<K, K>::SPEC] }, &self.raw)
    }

    /// [`max_pool1d`](Self::max_pool1d) with any [`Window`]. The padding never wins.
    #[primitive]
    pub fn max_pool1d_with<W: Window1d>(&self, #[constant] _window: W) -> Tensor<Slid1d<S, S::Channels, W>, E>
    where
        S: Signals<Length: Slide<W>>,
    {
        const { enforce(window_check::pooling(W::SPEC)) }
        rules::max_pool(Sliding { name: "max_pool1d_with", windows: &[W::SPEC] }, &self.raw)
    }

    /// The mean of each run of `K`, from `[N, C, L]` to `[N, C, L / K]`, rounded down.
    #[primitive]
    pub fn avg_pool1d<const K: usize>(&self) -> Tensor<Slid1d<S, S::Channels, Window<K, K>>, E>
    where
        S: Signals<Length: Slide<Window<K, K>>>,
    {
        rules::avg_pool(Sliding { name: "avg_pool1d", windows: &[Window::<K, K>::SPEC] }, &self.raw, true)
    }

    /// [`avg_pool1d`](Self::avg_pool1d) with any [`Window`]. The padding is zeros, which count in the divisor if
    /// `count_include_pad`.
    #[primitive]
    pub fn avg_pool1d_with<W: Window1d>(
        &self,
        #[constant] _window: W,
        count_include_pad: bool,
    ) -> Tensor<Slid1d<S, S::Channels, W>, E>
    where
        S: Signals<Length: Slide<W>>,
    {
        const { enforce(window_check::pooling(W::SPEC)) }
        rules::avg_pool(Sliding { name: "avg_pool1d_with", windows: &[W::SPEC] }, &self.raw, count_include_pad)
    }

    /// The largest value of each square of side `K`, from `[N, C, H, W]` to `[N, C, H / K, W / K]`, rounded down.
    ///
    /// The gradient goes to the first of equal values. A NaN beats every number.
    #[primitive]
    pub fn max_pool2d<const K: usize>(&self) -> Tensor<Slid2d<S, S::Channels, Window<K, K>>, E>
    where
        S: Images<Height: Slide<Window<K, K>>, Width: Slide<Window<K, K>>>,
    {
        rules::max_pool(Sliding { name: "max_pool2d", windows: &[Window::<K, K>::SPEC; 2] }, &self.raw)
    }

    /// [`max_pool2d`](Self::max_pool2d) with any [`Window`]. The padding never wins.
    #[primitive]
    pub fn max_pool2d_with<W: Window2d>(&self, #[constant] _window: W) -> Tensor<Slid2d<S, S::Channels, W>, E>
    where
        S: Images<Height: Slide<W::Rows>, Width: Slide<W::Columns>>,
    {
        const {
            enforce(window_check::pooling(W::Rows::SPEC));
            enforce(window_check::pooling(W::Columns::SPEC));
        }
        rules::max_pool(Sliding { name: "max_pool2d_with", windows: &[W::Rows::SPEC, W::Columns::SPEC] }, &self.raw)
    }

    /// The mean of each square of side `K`, from `[N, C, H, W]` to `[N, C, H / K, W / K]`, rounded down.
    #[primitive]
    pub fn avg_pool2d<const K: usize>(&self) -> Tensor<Slid2d<S, S::Channels, Window<K, K>>, E>
    where
        S: Images<Height: Slide<Window<K, K>>, Width: Slide<Window<K, K>>>,
    {
        rules::avg_pool(Sliding { name: "avg_pool2d", windows: &[Window::<K, K>::SPEC; 2] }, &self.raw, true)
    }

    /// [`avg_pool2d`](Self::avg_pool2d) with any [`Window`]. The padding is zeros, which count in the divisor if
    /// `count_include_pad`.
    #[primitive]
    pub fn avg_pool2d_with<W: Window2d>(
        &self,
        #[constant] _window: W,
        count_include_pad: bool,
    ) -> Tensor<Slid2d<S, S::Channels, W>, E>
    where
        S: Images<Height: Slide<W::Rows>, Width: Slide<W::Columns>>,
    {
        const {
            enforce(window_check::pooling(W::Rows::SPEC));
            enforce(window_check::pooling(W::Columns::SPEC));
        }
        rules::avg_pool(
            Sliding { name: "avg_pool2d_with", windows: &[W::Rows::SPEC, W::Columns::SPEC] },
            &self.raw,
            count_include_pad,
        )
    }
}
