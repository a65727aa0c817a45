//! Pooling with a window.

use super::Tensor;
use crate::device::Float;
use crate::rules::{self, Sliding};
use crate::shape::check::enforce;
use crate::shape::{Images, Shape, Signals, Slid1d, Slid2d, Slide, Window, Window1d, Window2d, window_check};
use shapegrad_macros::primitive;

impl<S: Shape, E: Float> Tensor<S, E> {
    /// The largest value of each run of `K`.
    ///
    /// The gradient goes to the first of equal values. A NaN beats every number.
    ///
    /// Shape: `[N, C, L]` gives `[N, C, L / K]`, rounded down.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let y: Tensor<shape![1, 1, 2]> = Tensor::new([[[1.0, 3.0, 2.0, 6.0]]]).max_pool1d::<2>();
    /// assert_eq!(y.to_array(), [[[3.0, 6.0]]]);
    /// ```
    ///
    /// # Panics
    /// If the window does not fit a named axis.
    #[primitive]
    pub fn max_pool1d<const K: usize>(&self) -> Tensor<Slid1d<S, S::Channels, Window<K, K>>, E>
    where
        S: Signals<Length: Slide<Window<K, K>>>,
    {
        rules::max_pool(Sliding { name: "max_pool1d", windows: &[Window::<K, K>::SPEC] }, &self.raw)
    }

    /// [`max_pool1d`](Self::max_pool1d) with any [`Window`].
    ///
    /// The padding never wins.
    ///
    /// Shape: `[N, C, L]` gives `[N, C, L']`, as [`Slide`] says.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let y: Tensor<shape![1, 1, 3]> = Tensor::new([[[1.0, 3.0, 2.0, 6.0]]]).max_pool1d_with(shape::Window::<2, 1>);
    /// assert_eq!(y.to_array(), [[[3.0, 3.0, 6.0]]]);
    /// ```
    ///
    /// # Panics
    /// If the window does not fit a named axis.
    #[primitive]
    pub fn max_pool1d_with<W: Window1d>(&self, #[constant] _window: W) -> Tensor<Slid1d<S, S::Channels, W>, E>
    where
        S: Signals<Length: Slide<W>>,
    {
        const { enforce(window_check::pooling(W::SPEC)) }
        rules::max_pool(Sliding { name: "max_pool1d_with", windows: &[W::SPEC] }, &self.raw)
    }

    /// The mean of each run of `K`.
    ///
    /// Shape: `[N, C, L]` gives `[N, C, L / K]`, rounded down.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let y: Tensor<shape![1, 1, 2]> = Tensor::new([[[1.0, 3.0, 2.0, 6.0]]]).avg_pool1d::<2>();
    /// assert_eq!(y.to_array(), [[[2.0, 4.0]]]);
    /// ```
    ///
    /// # Panics
    /// If the window does not fit a named axis.
    #[primitive]
    pub fn avg_pool1d<const K: usize>(&self) -> Tensor<Slid1d<S, S::Channels, Window<K, K>>, E>
    where
        S: Signals<Length: Slide<Window<K, K>>>,
    {
        rules::avg_pool(Sliding { name: "avg_pool1d", windows: &[Window::<K, K>::SPEC] }, &self.raw, true)
    }

    /// [`avg_pool1d`](Self::avg_pool1d) with any [`Window`].
    ///
    /// The padding is zeros, which count in the divisor if `count_include_pad`.
    ///
    /// Shape: `[N, C, L]` gives `[N, C, L']`, as [`Slide`] says.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let y: Tensor<shape![1, 1, 3]> = Tensor::new([[[1.0, 3.0, 2.0, 6.0]]]).avg_pool1d_with(shape::Window::<2, 2, 1>, true);
    /// assert_eq!(y.to_array(), [[[0.5, 2.5, 3.0]]]);
    /// ```
    ///
    /// # Panics
    /// If the window does not fit a named axis.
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

    /// The largest value of each square of side `K`.
    ///
    /// The gradient goes to the first of equal values. A NaN beats every number.
    ///
    /// Shape: `[N, C, H, W]` gives `[N, C, H / K, W / K]`, rounded down.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let y: Tensor<shape![1, 1, 1, 1]> = Tensor::new([[[[1.0, 2.0], [3.0, 4.0]]]]).max_pool2d::<2>();
    /// assert_eq!(y.to_array(), [[[[4.0]]]]);
    /// ```
    ///
    /// # Panics
    /// If the window does not fit a named axis.
    #[primitive]
    pub fn max_pool2d<const K: usize>(&self) -> Tensor<Slid2d<S, S::Channels, Window<K, K>>, E>
    where
        S: Images<Height: Slide<Window<K, K>>, Width: Slide<Window<K, K>>>,
    {
        rules::max_pool(Sliding { name: "max_pool2d", windows: &[Window::<K, K>::SPEC; 2] }, &self.raw)
    }

    /// [`max_pool2d`](Self::max_pool2d) with any [`Window`].
    ///
    /// The padding never wins.
    ///
    /// Shape: `[N, C, H, W]` gives `[N, C, H', W']`, as [`Slide`] says.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let x = Tensor::new([[[[1.0, 2.0], [3.0, 4.0]]]]);
    /// let y: Tensor<shape![1, 1, 2, 1]> = x.max_pool2d_with((shape::Window::<1, 1>, shape::Window::<2, 2>));
    /// assert_eq!(y.to_array(), [[[[2.0], [4.0]]]]);
    /// ```
    ///
    /// # Panics
    /// If the window does not fit a named axis.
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

    /// The mean of each square of side `K`.
    ///
    /// Shape: `[N, C, H, W]` gives `[N, C, H / K, W / K]`, rounded down.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let y: Tensor<shape![1, 1, 1, 1]> = Tensor::new([[[[1.0, 2.0], [3.0, 4.0]]]]).avg_pool2d::<2>();
    /// assert_eq!(y.to_array(), [[[[2.5]]]]);
    /// ```
    ///
    /// # Panics
    /// If the window does not fit a named axis.
    #[primitive]
    pub fn avg_pool2d<const K: usize>(&self) -> Tensor<Slid2d<S, S::Channels, Window<K, K>>, E>
    where
        S: Images<Height: Slide<Window<K, K>>, Width: Slide<Window<K, K>>>,
    {
        rules::avg_pool(Sliding { name: "avg_pool2d", windows: &[Window::<K, K>::SPEC; 2] }, &self.raw, true)
    }

    /// [`avg_pool2d`](Self::avg_pool2d) with any [`Window`].
    ///
    /// The padding is zeros, which count in the divisor if `count_include_pad`.
    ///
    /// Shape: `[N, C, H, W]` gives `[N, C, H', W']`, as [`Slide`] says.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let x = Tensor::new([[[[1.0, 2.0], [3.0, 4.0]]]]);
    /// let y: Tensor<shape![1, 1, 1, 1]> = x.avg_pool2d_with(shape::Window::<3, 2, 1>, false);
    /// assert_eq!(y.to_array(), [[[[2.5]]]]);
    /// ```
    ///
    /// # Panics
    /// If the window does not fit a named axis.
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
