//! Ops that are told the size of their result: adaptive pooling and interpolation.

use super::Tensor;
use crate::adjoint::{Differentiable, Inert, Rebuild, Rebuilder, TensorsOnly, inert};
use crate::device::Float;
use crate::rules::{self, Interpolation};
use crate::shape::check::enforce;
use crate::shape::window_check::resized;
use crate::shape::{Const, Dim, Images, Resized, Scaled, Shape, Signals, Spatial};
use shapegrad_macros::primitive;

inert!(Interpolation);

/// Images `S` at `SCALE` times their height and width.
pub(crate) type Upsampled<S, const SCALE: usize> =
    Resized<S, <<S as Spatial>::Height as Scaled<SCALE>>::Out, <<S as Spatial>::Width as Scaled<SCALE>>::Out>;

impl<S: Shape, E: Float> Tensor<S, E> {
    /// The largest value in each of `L` windows that cover the length evenly.
    ///
    /// Shape: `[N, C, _]` gives `[N, C, L]`.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let y: Tensor<shape![1, 1, 2]> = Tensor::new([[[1.0, 5.0, 3.0]]]).adaptive_max_pool1d::<2>();
    /// assert_eq!(y.to_array(), [[[5.0, 5.0]]]);
    /// ```
    ///
    /// # Panics
    /// If a run-time length is 0.
    #[primitive]
    pub fn adaptive_max_pool1d<const L: usize>(&self) -> Tensor<(S::Batch, S::Channels, Const<L>), E>
    where
        S: Signals,
    {
        const { enforce(resized(&S::Length::FORMULA, &Const::<L>::FORMULA)) }
        rules::adaptive_max_pool("adaptive_max_pool1d", &self.raw, &[L])
    }

    /// The largest value in each of `H` by `W` windows that cover the image evenly.
    ///
    /// Shape: `[N, C, _, _]` gives `[N, C, H, W]`.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let y: Tensor<shape![1, 1, 1, 2]> = Tensor::new([[[[1.0, 2.0], [3.0, 4.0]]]]).adaptive_max_pool2d::<1, 2>();
    /// assert_eq!(y.to_array(), [[[[3.0, 4.0]]]]);
    /// ```
    ///
    /// # Panics
    /// If a run-time height or width is 0.
    #[primitive]
    pub fn adaptive_max_pool2d<const H: usize, const W: usize>(&self) -> Tensor<Resized<S, Const<H>, Const<W>>, E>
    where
        S: Images,
    {
        const {
            enforce(resized(&S::Height::FORMULA, &Const::<H>::FORMULA));
            enforce(resized(&S::Width::FORMULA, &Const::<W>::FORMULA));
        }
        rules::adaptive_max_pool("adaptive_max_pool2d", &self.raw, &[H, W])
    }

    /// The mean in each of `L` windows that cover the length evenly.
    ///
    /// Shape: `[N, C, _]` gives `[N, C, L]`.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let y: Tensor<shape![1, 1, 2]> = Tensor::new([[[1.0, 5.0, 3.0]]]).adaptive_avg_pool1d::<2>();
    /// assert_eq!(y.to_array(), [[[3.0, 4.0]]]);
    /// ```
    ///
    /// # Panics
    /// If a run-time length is 0.
    #[primitive]
    pub fn adaptive_avg_pool1d<const L: usize>(&self) -> Tensor<(S::Batch, S::Channels, Const<L>), E>
    where
        S: Signals,
    {
        const { enforce(resized(&S::Length::FORMULA, &Const::<L>::FORMULA)) }
        rules::adaptive_avg_pool("adaptive_avg_pool1d", &self.raw, &[L])
    }

    /// The mean in each of `H` by `W` windows that cover the image evenly.
    ///
    /// Shape: `[N, C, _, _]` gives `[N, C, H, W]`.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let y: Tensor<shape![1, 1, 1, 1]> = Tensor::new([[[[1.0, 2.0], [3.0, 4.0]]]]).adaptive_avg_pool2d::<1, 1>();
    /// assert_eq!(y.to_array(), [[[[2.5]]]]);
    /// ```
    ///
    /// # Panics
    /// If a run-time height or width is 0.
    #[primitive]
    pub fn adaptive_avg_pool2d<const H: usize, const W: usize>(&self) -> Tensor<Resized<S, Const<H>, Const<W>>, E>
    where
        S: Images,
    {
        const {
            enforce(resized(&S::Height::FORMULA, &Const::<H>::FORMULA));
            enforce(resized(&S::Width::FORMULA, &Const::<W>::FORMULA));
        }
        rules::adaptive_avg_pool("adaptive_avg_pool2d", &self.raw, &[H, W])
    }

    /// Enlarges images `SCALE` times.
    ///
    /// Shape: `[N, C, H, W]` gives `[N, C, SCALE * H, SCALE * W]`.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// use shapegrad::Interpolation;
    /// let y: Tensor<shape![1, 1, 2, 4]> = Tensor::new([[[[1.0, 2.0]]]]).upsample::<2>(Interpolation::Nearest);
    /// assert_eq!(y.to_array(), [[[[1.0, 1.0, 2.0, 2.0]; 2]]]);
    /// ```
    ///
    /// # Panics
    /// If a run-time height or width is 0.
    #[primitive]
    pub fn upsample<const SCALE: usize>(&self, #[constant] mode: Interpolation) -> Tensor<Upsampled<S, SCALE>, E>
    where
        S: Images<Height: Scaled<SCALE>, Width: Scaled<SCALE>>,
    {
        let sizes = [2, 3].map(|axis| self.raw.dims()[axis].saturating_mul(SCALE));
        rules::interpolate("upsample", &self.raw, &sizes, mode)
    }

    /// Resizes images.
    ///
    /// Each size is an axis, such as `Const::<224>` or `Height(480)`.
    ///
    /// Shape: `[N, C, _, _]` gives `[N, C, H, W]`.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// use shapegrad::Interpolation;
    /// let x = Tensor::new([[[[0.0, 4.0]]]]);
    /// let y: Tensor<shape![1, 1, 1, 4]> = x.interpolate(Const::<1>, Const::<4>, Interpolation::Bilinear);
    /// assert_eq!(y.to_array(), [[[[0.0, 1.0, 3.0, 4.0]]]]);
    /// ```
    ///
    /// # Panics
    /// If a run-time height or width, before or after, is 0.
    #[doc(alias = "resize")]
    #[primitive]
    pub fn interpolate<H: Dim, W: Dim>(
        &self,
        height: H,
        width: W,
        #[constant] mode: Interpolation,
    ) -> Tensor<Resized<S, H, W>, E>
    where
        S: Images,
    {
        const {
            enforce(resized(&S::Height::FORMULA, &H::FORMULA));
            enforce(resized(&S::Width::FORMULA, &W::FORMULA));
        }
        rules::interpolate("interpolate", &self.raw, &[height.size(), width.size()], mode)
    }
}
