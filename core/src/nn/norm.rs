//! Layer norm, RMS norm and group norm.

use super::{Fill, Init, Layer, Module, Param, Setup};
use crate::device::{DType, Float};
use crate::error::ensure;
use crate::shape::check::enforce;
use crate::shape::{Channels, Const, Dim, Ends, splits};
use crate::{Result, Tensor};
use shapegrad_macros::differentiable;

/// PyTorch's default for every norm but the RMS norm.
pub(super) const EPS: f64 = 1e-5;

/// Layer norm over a last axis of `N` features, which keeps the shape. See [`LayerNormOf`].
///
/// ```
/// # use shapegrad::prelude::*;
/// let norm = nn::LayerNorm::<2>::init(&mut Rng::new(0)).eps(0.0);
/// assert_eq!(norm.forward(&Tensor::new([[1.0, 5.0]])).to_vec(), [-1.0, 1.0]);
/// ```
pub type LayerNorm<const N: usize, E = f32> = LayerNormOf<Const<N>, E>;

/// Gives the last axis of `[.., D]` a mean of 0 and a variance of 1, then scales and shifts it.
///
/// To normalise over several axes, use [`Tensor::layer_norm`].
#[derive(Clone, Debug, Module)]
#[non_exhaustive]
pub struct LayerNormOf<D: Dim, E: Float = f32> {
    /// The scale, which starts at 1.
    #[module(init = Fill::Ones)]
    pub weight: Option<Param<(D,), E>>,
    /// The shift, which starts at 0.
    #[module(init = Fill::Zeros)]
    pub bias: Option<Param<(D,), E>>,
    /// What is added to the variance. It starts at 1e-5.
    #[module(init = EPS)]
    pub eps: f64,
}

impl<D: Dim, E: Float> LayerNormOf<D, E> {
    /// The same layer with no bias.
    #[must_use]
    pub fn without_bias(self) -> Self {
        LayerNormOf { bias: None, ..self }
    }

    /// The same layer with no weight and no bias.
    #[must_use]
    pub fn without_affine(self) -> Self {
        LayerNormOf { weight: None, bias: None, ..self }
    }

    /// The same layer with another `eps`.
    #[must_use]
    pub fn eps(self, eps: f64) -> Self {
        LayerNormOf { eps, ..self }
    }
}

#[differentiable]
impl<D: Dim, E: Float> LayerNormOf<D, E> {
    /// Normalises the last axis.
    #[track_caller]
    pub fn forward<S: Ends<D>>(&self, x: &Tensor<S, E>) -> Tensor<S, E> {
        x.layer_norm::<(D,)>(self.weight.as_deref(), self.bias.as_deref(), self.eps)
    }
}

#[differentiable]
impl<D: Dim, S: Ends<D>, E: Float> Layer<Tensor<S, E>> for LayerNormOf<D, E> {
    type Output = Tensor<S, E>;

    #[track_caller]
    fn forward(&self, x: &Tensor<S, E>) -> Self::Output {
        LayerNormOf::forward(self, x)
    }
}

/// RMS norm over a last axis of `N` features, which keeps the shape. See [`RmsNormOf`].
///
/// ```
/// # use shapegrad::prelude::*;
/// let norm = nn::RmsNorm::<4>::init(&mut Rng::new(0)).eps(0.0);
/// assert_eq!(norm.forward(&Tensor::new([0.0, 0.0, 0.0, 4.0])).to_vec(), [0.0, 0.0, 0.0, 2.0]);
/// ```
pub type RmsNorm<const N: usize, E = f32> = RmsNormOf<Const<N>, E>;

/// Divides the last axis of `[.., D]` by its root mean square, then scales it.
#[doc(alias = "RMSNorm")]
#[derive(Clone, Debug, Module)]
#[non_exhaustive]
pub struct RmsNormOf<D: Dim, E: Float = f32> {
    /// The scale, which starts at 1.
    #[module(init = Fill::Ones)]
    pub weight: Option<Param<(D,), E>>,
    /// What is added to the mean square. It starts at `f64::EPSILON` for an `f64` layer, and else at `f32::EPSILON`.
    #[module(init = machine_epsilon(E::DTYPE))]
    pub eps: f64,
}

fn machine_epsilon(dtype: DType) -> f64 {
    if dtype == DType::F64 { f64::EPSILON } else { f32::EPSILON.into() }
}

impl<D: Dim, E: Float> RmsNormOf<D, E> {
    /// The same layer with no weight.
    #[must_use]
    pub fn without_affine(self) -> Self {
        RmsNormOf { weight: None, ..self }
    }

    /// The same layer with another `eps`.
    #[must_use]
    pub fn eps(self, eps: f64) -> Self {
        RmsNormOf { eps, ..self }
    }
}

#[differentiable]
impl<D: Dim, E: Float> RmsNormOf<D, E> {
    /// Normalises the last axis.
    #[track_caller]
    pub fn forward<S: Ends<D>>(&self, x: &Tensor<S, E>) -> Tensor<S, E> {
        x.rms_norm::<(D,)>(self.weight.as_deref(), self.eps)
    }
}

#[differentiable]
impl<D: Dim, S: Ends<D>, E: Float> Layer<Tensor<S, E>> for RmsNormOf<D, E> {
    type Output = Tensor<S, E>;

    #[track_caller]
    fn forward(&self, x: &Tensor<S, E>) -> Self::Output {
        RmsNormOf::forward(self, x)
    }
}

/// Group norm of `CHANNELS` channels in `GROUPS` groups, which keeps the shape. See [`GroupNormOf`].
///
/// ```
/// # use shapegrad::prelude::*;
/// let norm = nn::GroupNorm::<2, 4>::init(&mut Rng::new(0)).eps(0.0);
/// assert_eq!(norm.forward(&Tensor::new([[1.0, 3.0, 8.0, 0.0]])).to_vec(), [-1.0, 1.0, 1.0, -1.0]);
/// ```
pub type GroupNorm<const GROUPS: usize, const CHANNELS: usize, E = f32> =
    GroupNormOf<Const<GROUPS>, Const<CHANNELS>, E>;

/// Normalises each of `G` runs of the channels of `[batch, C, ..]`, item by item, then scales and shifts each channel.
///
/// `G` must divide `C`. `cargo build` checks that for fixed sizes, and `init_with` for named ones.
#[derive(Clone, Debug, Module)]
#[module(custom_init)]
#[non_exhaustive]
pub struct GroupNormOf<G: Dim, C: Dim, E: Float = f32> {
    /// The scale of each channel, which starts at 1.
    pub weight: Option<Param<(C,), E>>,
    /// The shift of each channel, which starts at 0.
    pub bias: Option<Param<(C,), E>>,
    /// What is added to the variance. It starts at 1e-5.
    pub eps: f64,
    groups: G,
}

impl<G: Dim, C: Dim, E: Float> GroupNormOf<G, C, E> {
    /// The same layer with no weight and no bias.
    #[must_use]
    pub fn without_affine(self) -> Self {
        GroupNormOf { weight: None, bias: None, ..self }
    }

    /// The same layer with another `eps`.
    #[must_use]
    pub fn eps(self, eps: f64) -> Self {
        GroupNormOf { eps, ..self }
    }
}

#[differentiable]
impl<G: Dim, C: Dim, E: Float> GroupNormOf<G, C, E> {
    /// Normalises each group of each item.
    #[track_caller]
    pub fn forward<S: Channels<C>>(&self, x: &Tensor<S, E>) -> Tensor<S, E> {
        x.group_norm_with(self.groups.size(), self.weight.as_deref(), self.bias.as_deref(), self.eps)
    }
}

#[differentiable]
impl<G: Dim, C: Dim, S: Channels<C>, E: Float> Layer<Tensor<S, E>> for GroupNormOf<G, C, E> {
    type Output = Tensor<S, E>;

    #[track_caller]
    fn forward(&self, x: &Tensor<S, E>) -> Self::Output {
        GroupNormOf::forward(self, x)
    }
}

#[diagnostic::do_not_recommend]
impl<G: Dim, C: Dim, E: Float> Init for GroupNormOf<G, C, E> {
    fn build(setup: &mut Setup<'_>) -> Result<Self> {
        const { enforce(splits(&C::FORMULA, "channels", &G::FORMULA, "groups")) };
        let groups = setup.axis::<G>()?;
        let (channels, count) = (setup.axis::<C>()?.size(), groups.size());
        ensure!(
            count > 0 && channels.is_multiple_of(count),
            "cannot split {channels} channels into {count} equal groups"
        );
        let (weight, bias) = (Some(setup.param(Fill::Ones)?), Some(setup.param(Fill::Zeros)?));
        Ok(GroupNormOf { weight, bias, eps: EPS, groups })
    }
}
