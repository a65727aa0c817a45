//! Batch norm, by a batch's own statistics or by given ones.

use super::fused::Gradients;
use super::norm::{Affine, AffineInputs, centred, over_root_mean_square, per_channel};
use super::{Fused, Over, fused};
use crate::Result;
use crate::device::cpu::{self, Channel};
use crate::device::{Array, DType};
use crate::graph::{AnyTensor, Call, Form, Origin, Saved, Wanted, trace};

/// Normalises each channel of `[batch, channels, ..]` by a given mean and variance.
#[track_caller]
pub(crate) fn batch_norm(x: &AnyTensor, statistics: [&AnyTensor; 2], affine: Affine, eps: f64) -> Call {
    let op = BatchNorm { affine: checked(x, statistics, affine, eps), eps, measured: None };
    fused("batch_norm", op, [x].into_iter().chain(statistics).chain(affine.into_iter().flatten()))
}

/// Normalises each channel by the batch's own mean and variance. Also returns the running ones, moved towards them.
#[track_caller]
pub(crate) fn batch_norm_train(
    x: &AnyTensor,
    running: [&AnyTensor; 2],
    affine: Affine,
    momentum: f64,
    eps: f64,
) -> (Call, [AnyTensor; 2]) {
    trace::refuse("batch_norm", "is in training mode; call `eval` on the model first");
    let (parts, (batch, _, plane)) = (checked(x, running, affine, eps), x.dims().around(1));
    assert!((0.0..=1.0).contains(&momentum), "batch_norm: the momentum must be from 0 to 1, not {momentum}");
    assert!(
        batch * plane != 1,
        "batch_norm: shape {:?} has one value per channel, which has no variance; \
         train on larger batches, or use evaluation mode",
        x.dims()
    );
    let measure = || -> Result<_> {
        let channels = cpu::measure_channels(&cpu::cast(x.array(), x.dtype().computed_as())?)?;
        let count = (batch * plane) as f64;
        let step = |old: &AnyTensor, target: &dyn Fn(&Channel) -> f64| -> Result<AnyTensor> {
            let steps = numbers(old.array())?.into_iter().zip(&channels);
            let moved = steps.map(|(old, channel)| (1.0 - momentum) * old + momentum * target(channel));
            Ok(if count == 0.0 { old.detach() } else { vector(old.dtype(), moved.collect())?.into() })
        };
        let mean = step(running[0], &|channel| channel.mean[0] + channel.mean[1])?;
        let variance = step(running[1], &|channel| channel.variance * count / (count - 1.0))?;
        Ok((channels, [mean, variance]))
    };
    let (channels, running) = match measure() {
        Ok(measured) => measured,
        Err(error) => Origin::here("batch_norm").fail(error),
    };
    let op = BatchNorm { affine: parts, eps, measured: Some(channels) };
    (fused("batch_norm", op, [x].into_iter().chain(affine.into_iter().flatten())), running)
}

#[track_caller]
fn checked(x: &AnyTensor, statistics: [&AnyTensor; 2], affine: Affine, eps: f64) -> AffineInputs {
    let (dims, expected) = (x.dims(), &x.dims()[1..2]);
    for (role, found) in ["mean", "variance"].into_iter().zip(statistics.map(AnyTensor::dims)) {
        assert!(
            **found == *expected,
            "batch_norm: an input of shape {dims:?} needs a {role} of shape {expected:?}, not {found:?}"
        );
    }
    AffineInputs::checked("batch_norm", x, affine, expected, eps)
}

fn numbers(vector: &Array) -> Result<Vec<f64>> {
    Ok(cpu::to_vec(&cpu::cast(vector, DType::F64)?))
}

fn vector(dtype: DType, numbers: Vec<f64>) -> Result<Array> {
    cpu::cast(&Array::from_fn([numbers.len()].into(), |i| numbers[i])?, dtype)
}

struct BatchNorm {
    affine: AffineInputs,
    eps: f64,
    /// The batch's own statistics. Without them, the second and third inputs are the mean and the variance.
    measured: Option<Vec<Channel>>,
}

impl BatchNorm {
    /// Each channel's statistics, and its weight over its deviation.
    fn channels(&self, inputs: &[&Array]) -> Result<(Vec<Channel>, Vec<f64>)> {
        let channels = match &self.measured {
            Some(measured) => measured.clone(),
            None => {
                let given = numbers(inputs[1])?.into_iter().zip(numbers(inputs[2])?);
                given.map(|(mean, variance)| Channel { mean: [mean, 0.0], variance }).collect()
            }
        };
        let weights = self.affine.pick(inputs)[0].map_or(Ok(vec![1.0; channels.len()]), |weight| numbers(weight))?;
        let scales = channels.iter().zip(weights).map(|(channel, weight)| weight * channel.inverse_deviation(self.eps));
        let scales = scales.collect();
        Ok((channels, scales))
    }
}

impl Fused for BatchNorm {
    fn form(&self) -> Form {
        if self.measured.is_some() { Form::Opaque } else { Form::BatchNorm { eps: self.eps, affine: self.affine.0 } }
    }

    fn plain(&self, inputs: &[AnyTensor]) -> AnyTensor {
        let (x, aligned) = (&inputs[0], per_channel(inputs[0].dims()));
        let normal = if self.measured.is_some() {
            let over = Over { axes: (0..x.rank()).filter(|&axis| axis != 1).collect(), keepdim: true };
            over_root_mean_square(&centred(x, over), over, self.eps)
        } else {
            (x - inputs[1].reshape(aligned)) * (inputs[2].reshape(aligned) + self.eps).rsqrt()
        };
        self.affine.apply(normal, inputs, aligned)
    }

    fn run(&self, inputs: &[&Array]) -> Result<Array> {
        let (channels, scales) = self.channels(inputs)?;
        let shifts = self.affine.pick(inputs)[1].map_or(Ok(vec![0.0; channels.len()]), |bias| numbers(bias))?;
        cpu::scale_channels(inputs[0], &channels, &scales, &shifts)
    }

    fn run_backward(&self, saved: &Saved, cotangent: &Array, wanted: Wanted) -> Result<Gradients> {
        let inputs: Vec<&Array> = saved.inputs.iter().flatten().map(AnyTensor::array).collect();
        let ((channels, scales), x, cotangent) =
            (self.channels(&inputs)?, inputs[0].contiguous()?, cotangent.contiguous()?);
        let responses = cpu::channel_responses(&x, &channels, &cotangent);
        let (batch, _, plane) = x.dims().around(1);

        let (mut of_x, [mut of_mean, mut of_variance, mut of_weight, mut of_bias]) = (vec![], [const { vec![] }; 4]);
        for ((channel, scale), [total, moment]) in channels.iter().zip(scales).zip(responses) {
            let (inverse, count) = (channel.inverse_deviation(self.eps), (batch * plane) as f64);
            of_x.push([total / count, moment * inverse * inverse / count, scale]);
            of_mean.push(-total * scale);
            of_variance.push(-0.5 * moment * scale * inverse * inverse);
            of_weight.push(moment * inverse);
            of_bias.push(total);
        }
        let of_x = wanted.has(0).then(|| match self.measured {
            Some(_) => cpu::pull_channels(&x, &channels, &cotangent, &of_x),
            None => {
                let scales: Vec<f64> = of_x.iter().map(|&[.., scale]| scale).collect();
                cpu::scale_channels(
                    &cotangent,
                    &vec![Channel::default(); scales.len()],
                    &scales,
                    &vec![0.0; scales.len()],
                )
            }
        });
        let statistics = [of_mean, of_variance].into_iter().filter(|_| self.measured.is_none());
        let vectors = (1..).zip(statistics.chain(self.affine.present([of_weight, of_bias])));
        let vectors = vectors.map(|(input, numbers)| wanted.has(input).then(|| vector(x.dtype(), numbers)));
        [of_x].into_iter().chain(vectors).map(Option::transpose).collect()
    }
}
