//! Ops that are told the size of their result: adaptive pooling and interpolation.

use super::Tensor;
use crate::device::Float;
use crate::rules::{self, Interpolation};
use crate::shape::check::enforce;
use crate::shape::window_check::resized;
use crate::shape::{Const, Dim, Images, Resized, Scaled, Shape, Signals, Spatial};
use shapegrad_macros::primitive;

/// Images `S` at `N` times their height and width.
pub(crate) type Upsampled<S, const N: usize> =
    Resized<S, <<S as Spatial>::Height as Scaled<N>>::Out, <<S as Spatial>::Width as Scaled<N>>::Out>;

impl<S: Shape, E: Float> Tensor<S, E> {
    /// The largest value in each of `L` windows that cover the length evenly, which gives `[N, C, L]`.
    #[primitive]
    pub fn adaptive_max_pool1d<const L: usize>(&self) -> Tensor<(S::Batch, S::Channels, Const<L>), E>
    where
        S: Signals,
    {
        const { enforce(resized(&S::Length::FORMULA, &Const::<L>::FORMULA)) }
        rules::adaptive_max_pool("adaptive_max_pool1d", &self.raw, &[L])
    }

    /// The largest value in each of `H` by `W` windows that cover the image evenly, which gives `[N, C, H, W]`.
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

    /// The mean in each of `L` windows that cover the length evenly, which gives `[N, C, L]`.
    #[primitive]
    pub fn adaptive_avg_pool1d<const L: usize>(&self) -> Tensor<(S::Batch, S::Channels, Const<L>), E>
    where
        S: Signals,
    {
        const { enforce(resized(&S::Length::FORMULA, &Const::<L>::FORMULA)) }
        rules::adaptive_avg_pool("adaptive_avg_pool1d", &self.raw, &[L])
    }

    /// The mean in each of `H` by `W` windows that cover the image evenly, which gives `[N, C, H, W]`.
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

    /// Enlarges images `SCALE` times, from `[N, C, H, W]` to `[N, C, SCALE * H, SCALE * W]`.
    #[primitive]
    pub fn upsample<const SCALE: usize>(&self, #[constant] mode: Interpolation) -> Tensor<Upsampled<S, SCALE>, E>
    where
        S: Images<Height: Scaled<SCALE>, Width: Scaled<SCALE>>,
    {
        let sizes = [2, 3].map(|axis| self.raw.dims()[axis].saturating_mul(SCALE));
        rules::interpolate("upsample", &self.raw, &sizes, mode)
    }

    /// Resizes images to `[N, C, H, W]`. Each size is an axis, such as `Const::<224>` or `Height(480)`.
    ///
    /// # Panics
    /// If a run-time height or width, before or after, is 0.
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
