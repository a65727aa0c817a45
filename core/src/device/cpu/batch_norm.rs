//! Batch norm, over the channels of an array `[batch, channels, ..]`. Values per channel are `f64`.

use super::math::Lane;
use super::norm::Standard;
use super::rows::sum_of;
use super::{cast, chunk_len, simd, threads, to_vec};
use crate::Result;
use crate::device::{Array, ChannelNorm, DType, Statistics, with_float};

/// What is known of one channel.
#[derive(Clone, Copy, Default)]
struct Channel {
    /// The mean, as a rough value and the rest.
    mean: [f64; 2],
    /// The biased variance.
    variance: f64,
}

impl Channel {
    fn inverse_deviation(&self, eps: f64) -> f64 {
        1.0 / (self.variance + eps).sqrt()
    }

    #[inline(always)]
    fn scaled<T: Lane>(&self, scale: f64) -> Standard<T> {
        let [rough_mean, rest_of_mean] = self.mean.map(T::from_f64);
        Standard { rough_mean, rest_of_mean, inverse_deviation: T::from_f64(scale) }
    }
}

/// The sum of `term` over one channel of contiguous arrays of equal sizes.
#[inline(always)]
fn channel_sum<T: Lane, const N: usize>(arrays: [&Array; N], channel: usize, term: impl Fn([T; N]) -> T) -> f64 {
    let ((batch, channels, plane), values) = (arrays[0].dims().around(1), arrays.map(Array::values::<T>));
    let mut total = 0.0;
    // Empty planes can come in any number.
    for item in 0..if plane == 0 { 0 } else { batch } {
        total += sum_of(values.map(|values| &values[(item * channels + channel) * plane..][..plane]), &term);
    }
    total
}

/// `measure` of each channel of `x`, which must be an `#[inline(always)]` closure.
fn per_channel<R: Send + Clone + Default>(x: &Array, measure: impl Fn(usize) -> R + Sync) -> Vec<R> {
    let (batch, channels, plane) = x.dims().around(1);
    let (mut results, chunk) = (vec![R::default(); channels], chunk_len(channels, 2 * batch * plane));
    threads::for_each_chunk(&mut results, chunk, |part, results| {
        simd::vectorized(
            #[inline(always)]
            || {
                for (channel, result) in (part * chunk..).zip(results) {
                    *result = measure(channel);
                }
            },
        )
    });
    results
}

/// A new array like the contiguous `x`. The `#[inline(always)]` closure gets a channel, the position of one of its
/// planes, and that plane to fill.
fn per_plane<T: Lane>(x: &Array, fill: impl Fn(usize, usize, &mut [T]) + Sync) -> Result<Array> {
    let ((batch, channels, plane), mut result) = (x.dims().around(1), Array::stale(x.dtype(), *x.dims())?);
    let chunk = chunk_len(batch * channels, 2 * plane);
    threads::for_each_chunk(result.values_mut(), chunk * plane, |part, planes| {
        simd::vectorized(
            #[inline(always)]
            || {
                for (index, out) in (part * chunk..).zip(planes.chunks_exact_mut(plane)) {
                    fill(index % channels, index * plane, out);
                }
            },
        )
    });
    Ok(result)
}

/// The mean and the variance of each channel.
fn measure(x: &Array) -> Result<Vec<Channel>> {
    let (x, (batch, _, plane)) = (&x.contiguous()?, x.dims().around(1));
    let count = (batch * plane).max(1) as f64;
    Ok(with_float!(x.dtype(), T => per_channel(x, #[inline(always)] |channel| {
        let rough = T::from_f64(channel_sum::<T, 1>([x], channel, |[x]| x) / count);
        let rest = T::from_f64(channel_sum::<T, 1>([x], channel, |[x]| x - rough) / count);
        let squares = channel_sum::<T, 1>([x], channel, |[x]| ((x - rough) - rest) * ((x - rough) - rest));
        Channel { mean: [rough.to_f64(), rest.to_f64()], variance: squares / count }
    })))
}

/// `(x - mean) * scale + shift`, with one mean, scale and shift per channel.
fn scale_channels(x: &Array, channels: &[Channel], scales: &[f64], shifts: &[f64]) -> Result<Array> {
    let x = &x.contiguous()?;
    with_float!(x.dtype(), T => {
        let values = x.values::<T>();
        per_plane::<T>(x, #[inline(always)] |channel, start, out| {
            let (standard, shift) = (channels[channel].scaled::<T>(scales[channel]), T::from_f64(shifts[channel]));
            out.iter_mut().zip(&values[start..]).for_each(|(out, &x)| *out = standard.apply(x) + shift);
        })
    })
}

/// For each channel, the sum of the cotangent, and of the cotangent times `x - mean`. Both arrays are contiguous.
fn channel_responses(x: &Array, channels: &[Channel], cotangent: &Array) -> Vec<[f64; 2]> {
    with_float!(x.dtype(), T => per_channel(x, #[inline(always)] |channel| {
        let centred = channels[channel].scaled::<T>(1.0);
        [
            channel_sum::<T, 1>([cotangent], channel, |[given]| given),
            channel_sum::<T, 2>([cotangent, x], channel, |[given, x]| given * centred.apply(x)),
        ]
    }))
}

/// `(cotangent - level - (x - mean) * slope) * scale`, given `[level, slope, scale]` for each channel. Both arrays are
/// contiguous.
fn pull_channels(x: &Array, channels: &[Channel], cotangent: &Array, terms: &[[f64; 3]]) -> Result<Array> {
    with_float!(x.dtype(), T => {
        let (values, given) = (x.values::<T>(), cotangent.values::<T>());
        per_plane::<T>(x, #[inline(always)] |channel, start, out| {
            let [level, slope, scale] = terms[channel];
            let (sloped, level, scale) = (channels[channel].scaled::<T>(slope), T::from_f64(level), T::from_f64(scale));
            for ((out, &x), &given) in out.iter_mut().zip(&values[start..]).zip(&given[start..]) {
                *out = (given - level - sloped.apply(x)) * scale;
            }
        })
    })
}

fn numbers(vector: &Array) -> Result<Vec<f64>> {
    Ok(to_vec(&cast(vector, DType::F64)?.contiguous()?))
}

fn vector(dtype: DType, numbers: impl Iterator<Item = f64>) -> Result<Array> {
    let numbers: Vec<f64> = numbers.collect();
    cast(&Array::from_fn([numbers.len()].into(), |i| numbers[i])?, dtype)
}

pub(crate) fn measure_channels(x: &Array, running: [&Array; 2], momentum: f64) -> Result<(Statistics, [Array; 2])> {
    // These come first, as an empty `x` can have more channels than memory holds.
    let running = [running[0].contiguous()?, running[1].contiguous()?];
    let (channels, (batch, _, plane)) = (measure(x)?, x.dims().around(1));
    let count = (batch * plane) as f64;
    let moved = |old: &Array, target: &dyn Fn(&Channel) -> f64| {
        let step =
            |(old, channel)| if count == 0.0 { old } else { (1.0 - momentum) * old + momentum * target(channel) };
        vector(old.dtype(), numbers(old)?.into_iter().zip(&channels).map(step))
    };
    let mean = moved(&running[0], &|channel| channel.mean[0] + channel.mean[1])?;
    let variance = moved(&running[1], &|channel| channel.variance * count / (count - 1.0))?;
    let each = |part: fn(&Channel) -> f64| vector(DType::F64, channels.iter().map(part));
    let statistics = Statistics {
        mean: each(|channel| channel.mean[0])?,
        rest_of_mean: Some(each(|channel| channel.mean[1])?),
        variance: each(|channel| channel.variance)?,
    };
    Ok((statistics, [mean, variance]))
}

/// A vector's numbers, or as many of one number if there is none.
fn numbers_or(vector: Option<&Array>, neutral: f64, x: &Array) -> Result<Vec<f64>> {
    vector.map_or_else(|| Ok(vec![neutral; x.dims()[1]]), numbers)
}

/// Each channel's statistics, and its weight over its deviation.
fn channels_and_scales(
    ChannelNorm { x, statistics, weight, eps }: ChannelNorm<'_>,
) -> Result<(Vec<Channel>, Vec<f64>)> {
    let means = numbers(&statistics.mean)?.into_iter().zip(numbers_or(statistics.rest_of_mean.as_ref(), 0.0, x)?);
    let channels =
        means.zip(numbers(&statistics.variance)?).map(|(mean, variance)| Channel { mean: mean.into(), variance });
    let scaled = |(channel, weight): (Channel, f64)| (channel, weight * channel.inverse_deviation(eps));
    Ok(channels.zip(numbers_or(weight, 1.0, x)?).map(scaled).unzip())
}

pub(crate) fn batch_norm(norm: ChannelNorm<'_>, bias: Option<&Array>) -> Result<Array> {
    let (channels, scales) = channels_and_scales(norm)?;
    scale_channels(norm.x, &channels, &scales, &numbers_or(bias, 0.0, norm.x)?)
}

pub(crate) fn batch_norm_backward(
    norm: ChannelNorm<'_>,
    cotangent: &Array,
    of_x: bool,
) -> Result<(Option<Array>, [Array; 4])> {
    let ((channels, scales), x, cotangent) =
        (channels_and_scales(norm)?, norm.x.contiguous()?, cotangent.contiguous()?);
    let (responses, (batch, len, plane)) = (channel_responses(&x, &channels, &cotangent), x.dims().around(1));
    let (mut terms, mut gradients) = (Vec::new(), Vec::new());
    for ((channel, &scale), [total, moment]) in channels.iter().zip(&scales).zip(responses) {
        let (inverse, count) = (channel.inverse_deviation(norm.eps), (batch * plane) as f64);
        terms.push([total / count, moment * inverse * inverse / count, scale]);
        gradients.push([-total * scale, -0.5 * moment * scale * inverse * inverse, moment * inverse, total]);
    }
    let of_x = of_x.then(|| match norm.statistics.rest_of_mean {
        Some(_) => pull_channels(&x, &channels, &cotangent, &terms),
        None => scale_channels(&cotangent, &vec![Channel::default(); len], &scales, &vec![0.0; len]),
    });
    let part = |index: usize| vector(x.dtype(), gradients.iter().map(|parts| parts[index]));
    Ok((of_x.transpose()?, [part(0)?, part(1)?, part(2)?, part(3)?]))
}
