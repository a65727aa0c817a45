//! Batch norm, with its running statistics.

use super::norm::EPS;
use super::{Buffer, Fill, Layer, Mode, Module, Param};
use crate::device::Float;
use crate::rules;
use crate::shape::{Channels, Const, Dim, Shape};
use crate::tensor::affine;
use crate::{Tensor, constant};
use shapegrad_macros::{differentiable, primitive};

/// Batch norm of `C` channels, from `[batch, C, ..]` to the same shape, at any rank. See [`BatchNormOf`].
///
/// ```
/// # use shapegrad::prelude::*;
/// let norm = nn::BatchNorm::<1>::init(&mut Rng::new(0)).eps(0.0).momentum(0.5);
/// assert_eq!(norm.forward(&Tensor::new([[1.0], [3.0]])).to_vec(), [-1.0, 1.0]);
/// assert_eq!(norm.running_mean.get().to_vec(), [1.0]);
/// ```
#[doc(alias("BatchNorm1d", "BatchNorm2d", "BatchNorm3d"))]
pub type BatchNorm<const C: usize, E = f32> = BatchNormOf<Const<C>, E>;

/// Normalises each channel of `[batch, C, ..]` over all other axes, then scales and shifts it.
///
/// In training mode it uses the batch's mean and variance, and moves its running ones towards them. In evaluation
/// mode it uses the running ones. Threads that train one layer at once may overwrite each other's running values.
#[derive(Clone, Debug, Module)]
#[non_exhaustive]
pub struct BatchNormOf<C: Dim, E: Float = f32> {
    /// The scale of each channel, which starts at 1.
    #[module(init = Fill::Ones)]
    pub weight: Option<Param<(C,), E>>,
    /// The shift of each channel, which starts at 0.
    #[module(init = Fill::Zeros)]
    pub bias: Option<Param<(C,), E>>,
    /// The moving average of each channel's mean, which starts at 0.
    #[module(init = Fill::Zeros)]
    pub running_mean: Buffer<(C,), E>,
    /// The moving average of each channel's unbiased variance, which starts at 1.
    #[module(init = Fill::Ones)]
    pub running_var: Buffer<(C,), E>,
    /// How many batches it has seen in training mode.
    #[module(init = Fill::Zeros)]
    pub num_batches_tracked: Buffer<(), i64>,
    /// The share of the way that the running values move with each batch. It starts at 0.1.
    #[module(init = 0.1)]
    pub momentum: f64,
    /// What is added to the variance. It starts at 1e-5.
    #[module(init = EPS)]
    pub eps: f64,
    /// Whether it is training.
    pub mode: Mode,
}

impl<C: Dim, E: Float> BatchNormOf<C, E> {
    /// The same layer with no weight and no bias.
    #[must_use]
    pub fn without_affine(self) -> Self {
        BatchNormOf { weight: None, bias: None, ..self }
    }

    /// The same layer with another momentum.
    #[must_use]
    pub fn momentum(self, momentum: f64) -> Self {
        BatchNormOf { momentum, ..self }
    }

    /// The same layer with another `eps`.
    #[must_use]
    pub fn eps(self, eps: f64) -> Self {
        BatchNormOf { eps, ..self }
    }
}

#[differentiable]
impl<C: Dim, E: Float> BatchNormOf<C, E> {
    /// Normalises each channel.
    ///
    /// # Panics
    /// In training mode, if there is just one value per channel. The running values do not change then.
    #[track_caller]
    pub fn forward<S: Channels<C>>(&self, x: &Tensor<S, E>) -> Tensor<S, E> {
        if constant!(self.mode.is_training()) {
            x.normalised_by_batch(self.weight.as_deref(), self.bias.as_deref(), constant!(self))
        } else {
            let (mean, variance) = constant!((self.running_mean.get(), self.running_var.get()));
            x.batch_norm(&mean, &variance, self.weight.as_deref(), self.bias.as_deref(), self.eps)
        }
    }
}

#[differentiable]
impl<C: Dim, S: Channels<C>, E: Float> Layer<Tensor<S, E>> for BatchNormOf<C, E> {
    type Output = Tensor<S, E>;

    #[track_caller]
    fn forward(&self, x: &Tensor<S, E>) -> Self::Output {
        BatchNormOf::forward(self, x)
    }
}

impl<S: Shape, E: Float> Tensor<S, E> {
    /// The weight and the bias come apart from the layer, whose state and settings have no gradient.
    #[primitive]
    fn normalised_by_batch<C: Dim>(
        &self,
        weight: Option<&Tensor<(C,), E>>,
        bias: Option<&Tensor<(C,), E>>,
        #[constant] layer: &BatchNormOf<C, E>,
    ) -> Self {
        let (mean, variance) = (layer.running_mean.get().raw, layer.running_var.get().raw);
        let (call, [mean, variance]) =
            rules::batch_norm_train(&self.raw, [&mean, &variance], affine(weight, bias), layer.momentum, layer.eps);
        layer.running_mean.set(&Tensor::from_raw(mean));
        layer.running_var.set(&Tensor::from_raw(variance));
        layer.num_batches_tracked.set(&(layer.num_batches_tracked.get() + 1));
        call
    }
}
