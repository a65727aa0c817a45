//! Norms and dropout.

use super::Tensor;
use crate::device::Float;
use crate::graph::replay;
use crate::shape::check::enforce;
use crate::shape::{Axis, Const, Dim, EndsWith, Shape, splits};
use crate::{Rng, rules};
use shapegrad_macros::primitive;

/// One value for each channel of a tensor of shape `S`, which is `[batch, channels, ..]`.
type PerChannel<S, E> = Tensor<(<S as Axis<1>>::Size,), E>;

fn affine<'a, W, E>(weight: Option<&'a Tensor<W, E>>, bias: Option<&'a Tensor<W, E>>) -> rules::Affine<'a> {
    [weight, bias].map(|part| part.map(|part| &part.raw))
}

impl<S: Shape, E: Float> Tensor<S, E> {
    /// Gives the values on the last axes, `W`, a mean of 0 and a variance of 1, then scales and shifts them. The shape
    /// stays.
    ///
    /// With no weight or bias to tell `W` from, name it: `x.layer_norm::<shape![64]>(None, None, 1e-5)`.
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

    /// Divides the values on the last axes, `W`, by their root mean square, then scales them. The shape stays.
    #[primitive]
    pub fn rms_norm<W: Shape>(&self, weight: Option<&Tensor<W, E>>, #[constant] eps: f64) -> Self
    where
        S: EndsWith<W>,
    {
        rules::rms_norm(&self.raw, W::RANK, weight.map(|weight| &weight.raw), eps)
    }

    /// Splits the channels of `[batch, channels, ..]` into `GROUPS` runs, normalises each run of each item, then scales
    /// and shifts each channel. The shape stays.
    ///
    /// `cargo build` checks that a fixed number of channels splits evenly.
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
    /// # Panics
    /// If the channels do not split evenly.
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

    /// Batch norm in evaluation mode: normalises each channel of `[batch, channels, ..]` by the given mean and
    /// variance, then scales and shifts it. The shape stays.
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
    /// # Panics
    /// If there is just one value per channel. The running values do not change then.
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

    /// Zeroes each element with the given probability, and divides the rest by `1 - probability`. The shape stays.
    ///
    /// It takes one number from `rng`, which settles the mask whatever the thread count.
    ///
    /// # Panics
    /// If the probability is not from 0 to 1.
    #[primitive]
    pub fn dropout(&self, #[constant] probability: f64, rng: &mut Rng) -> Self {
        rules::dropout(&self.raw, probability, crate::random::for_this_rank(replay::draw(|| rng.bits())))
    }
}
