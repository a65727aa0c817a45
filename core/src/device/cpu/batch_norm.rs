//! Batch norm, over the channels of an array `[batch, channels, ..]`. Values per channel are `f64`.

use super::math::Lane;
use super::norm::{Standard, sum_of};
use super::{chunk_len, simd, threads};
use crate::Result;
use crate::device::{Array, with_float};

/// What is known of one channel.
#[derive(Clone, Copy, Default)]
pub(crate) struct Channel {
    /// The mean, as a rough value and the rest.
    pub mean: [f64; 2],
    /// The biased variance.
    pub variance: f64,
}

impl Channel {
    pub fn inverse_deviation(&self, eps: f64) -> f64 {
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
    for item in 0..batch {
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
pub(crate) fn measure_channels(x: &Array) -> Result<Vec<Channel>> {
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
pub(crate) fn scale_channels(x: &Array, channels: &[Channel], scales: &[f64], shifts: &[f64]) -> Result<Array> {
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
pub(crate) fn channel_responses(x: &Array, channels: &[Channel], cotangent: &Array) -> Vec<[f64; 2]> {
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
pub(crate) fn pull_channels(x: &Array, channels: &[Channel], cotangent: &Array, terms: &[[f64; 3]]) -> Result<Array> {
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
