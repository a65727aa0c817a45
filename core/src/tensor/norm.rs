//! Norms.

use super::Tensor;
use crate::device::Float;
use crate::rules;
use crate::shape::check::enforce;
use crate::shape::{Axis, Const, Dim, EndsWith, Shape, splits};
use shapegrad_macros::primitive;

/// One value for each channel of a tensor of shape `S`, which is `[batch, channels, ..]`.
type PerChannel<S, E> = Tensor<(<S as Axis<1>>::Size,), E>;

pub(crate) fn affine<'a, W, E>(weight: Option<&'a Tensor<W, E>>, bias: Option<&'a Tensor<W, E>>) -> rules::Affine<'a> {
    [weight, bias].map(|part| part.map(|part| &part.raw))
}

impl<S: Shape, E: Float> Tensor<S, E> {
    /// Gives the values on the last axes, `W`, a mean of 0 and a variance of 1, then scales and shifts them.
    ///
    /// With no weight or bias to tell `W` from, name it, as below.
    ///
    /// Shape: unchanged. It must end with `W`.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let y = Tensor::new([[1.0, 3.0], [8.0, 0.0]]).layer_norm::<shape![2]>(None, None, 0.0);
    /// assert_eq!(y.to_array(), [[-1.0, 1.0], [1.0, -1.0]]);
    /// ```
    ///
    /// # Panics
    /// If run-time sizes differ, or `eps` is negative.
    #[primitive]
    pub fn layer_norm<W: Shape>(
        &self,
        weight: Option<&Tensor<W, E>>,
        bias: Option<&Tensor<W, E>>,
        #[constant] eps: f64,
    ) -> Self
    where
        S: EndsWith<W>,
    {
        rules::layer_norm(&self.raw, W::RANK, affine(weight, bias), eps)
    }

    /// Divides the values on the last axes, `W`, by their root mean square, then scales them.
    ///
    /// Shape: unchanged. It must end with `W`.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let y = Tensor::new([[2.0, -2.0]]).rms_norm(Some(&Tensor::new([1.0, 3.0])), 0.0);
    /// assert_eq!(y.to_array(), [[1.0, -3.0]]);
    /// ```
    ///
    /// # Panics
    /// If run-time sizes differ, or `eps` is negative.
    #[primitive]
    pub fn rms_norm<W: Shape>(&self, weight: Option<&Tensor<W, E>>, #[constant] eps: f64) -> Self
    where
        S: EndsWith<W>,
    {
        rules::rms_norm(&self.raw, W::RANK, weight.map(|weight| &weight.raw), eps)
    }

    /// Normalises each of `GROUPS` runs of each item's channels, then scales and shifts each channel.
    ///
    /// Shape: `[batch, channels, ..]`, unchanged. The other tensors are `[channels]`.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let y = Tensor::new([[1.0, 3.0, 8.0, 0.0]]).group_norm::<2>(None, None, 0.0);
    /// assert_eq!(y.to_array(), [[-1.0, 1.0, 1.0, -1.0]]);
    /// ```
    ///
    /// # Panics
    /// If a run-time number of channels does not split evenly, run-time sizes differ, or `eps` is negative.
    /// `cargo build` checks a fixed number.
    #[doc(alias = "instance_norm")]
    #[primitive]
    pub fn group_norm<const GROUPS: usize>(
        &self,
        weight: Option<&PerChannel<S, E>>,
        bias: Option<&PerChannel<S, E>>,
        #[constant] eps: f64,
    ) -> Self
    where
        S: Axis<1>,
    {
        const { enforce(splits(&S::Size::FORMULA, "channels", &Const::<GROUPS>::FORMULA, "groups")) };
        rules::group_norm(&self.raw, GROUPS, affine(weight, bias), eps)
    }

    /// [`group_norm`](Self::group_norm) with a number of groups that is known at run time.
    ///
    /// Shape: `[batch, channels, ..]`, unchanged. The other tensors are `[channels]`.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let y = Tensor::new([[1.0, 3.0, 8.0, 0.0]]).group_norm_with(2, None, None, 0.0);
    /// assert_eq!(y.to_array(), [[-1.0, 1.0, 1.0, -1.0]]);
    /// ```
    ///
    /// # Panics
    /// If the channels do not split evenly, run-time sizes differ, or `eps` is negative.
    #[primitive]
    pub fn group_norm_with(
        &self,
        groups: usize,
        weight: Option<&PerChannel<S, E>>,
        bias: Option<&PerChannel<S, E>>,
        #[constant] eps: f64,
    ) -> Self
    where
        S: Axis<1>,
    {
        rules::group_norm(&self.raw, groups, affine(weight, bias), eps)
    }

    /// Batch norm in evaluation mode: normalises each channel by a given mean and variance, then scales and shifts it.
    ///
    /// Shape: `[batch, channels, ..]`, unchanged. The other tensors are `[channels]`.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let (mean, variance) = (Tensor::new([1.0]), Tensor::new([4.0]));
    /// let y = Tensor::new([[3.0], [7.0]]).batch_norm(&mean, &variance, None, None, 0.0);
    /// assert_eq!(y.to_array(), [[1.0], [3.0]]);
    /// ```
    ///
    /// # Panics
    /// If run-time sizes differ, or `eps` is negative.
    #[primitive]
    pub fn batch_norm(
        &self,
        mean: &PerChannel<S, E>,
        variance: &PerChannel<S, E>,
        weight: Option<&PerChannel<S, E>>,
        bias: Option<&PerChannel<S, E>>,
        #[constant] eps: f64,
    ) -> Self
    where
        S: Axis<1>,
    {
        rules::batch_norm(&self.raw, [&mean.raw, &variance.raw], affine(weight, bias), eps)
    }

    /// Batch norm in training mode: as [`batch_norm`](Self::batch_norm), by the batch's own mean and variance.
    ///
    /// The running values move a share `momentum` of the way to the batch's mean and unbiased variance. They carry no
    /// gradient, and an empty batch leaves them as they are.
    ///
    /// Shape: `[batch, channels, ..]`, unchanged. The other tensors are `[channels]`.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let (mut mean, mut variance) = (Tensor::new([0.0]), Tensor::new([1.0]));
    /// let y = Tensor::new([[1.0], [3.0]]).batch_norm_train(&mut mean, &mut variance, None, None, 0.5, 0.0);
    /// assert_eq!(y.to_array(), [[-1.0], [1.0]]);
    /// assert_eq!((mean.to_array(), variance.to_array()), ([1.0], [1.5]));
    /// ```
    ///
    /// # Panics
    /// If there is just one value per channel, run-time sizes differ, `momentum` is not from 0 to 1, or `eps` is
    /// negative. The running values do not change then.
    #[primitive]
    pub fn batch_norm_train(
        &self,
        running_mean: &mut PerChannel<S, E>,
        running_variance: &mut PerChannel<S, E>,
        weight: Option<&PerChannel<S, E>>,
        bias: Option<&PerChannel<S, E>>,
        #[constant] momentum: f64,
        #[constant] eps: f64,
    ) -> Self
    where
        S: Axis<1>,
    {
        let running = [&running_mean.raw, &running_variance.raw];
        let (call, moved) = rules::batch_norm_train(&self.raw, running, affine(weight, bias), momentum, eps);
        [*running_mean, *running_variance] = moved.map(Tensor::from_raw);
        call
    }
}
