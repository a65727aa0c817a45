//! Dropout and noise from a counter-based generator: an element depends on a key and its position alone.

use super::math::Lane;
use super::{chunk_len, simd, threads};
use crate::Result;
use crate::device::{Array, Noise, dropout_threshold, with_float};

/// Number `counter` of the SplitMix64 stream that starts at `key` (Steele, Lea and Flood, 2014).
#[inline(always)]
pub(crate) fn random_bits(key: u64, counter: u64) -> u64 {
    let bits = key.wrapping_add(counter.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    let bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}

pub(crate) fn dropout(x: &Array, probability: f64, key: u64) -> Result<Array> {
    let (x, mut result) = (x.contiguous()?, Array::stale(x.dtype(), *x.dims())?);
    let threshold = dropout_threshold(probability);
    let chunk = chunk_len(x.dims().count(), 8);
    with_float!(x.dtype(), T => {
        let (values, scale) = (x.values::<T>(), T::from_f64(1.0 / (1.0 - probability)));
        threads::for_each_chunk(result.values_mut::<T>(), chunk, |part, out| {
            simd::vectorized(
                #[inline(always)]
                || {
                    for (i, (out, &x)) in out.iter_mut().zip(&values[part * chunk..]).enumerate() {
                        let is_kept = random_bits(key, (part * chunk + i) as u64) >> 11 >= threshold;
                        *out = if is_kept { x * scale } else { 0.0 };
                    }
                },
            )
        });
    });
    Ok(result)
}

pub(crate) fn noise(like: &Array, noise: Noise, key: u64) -> Result<Array> {
    let (mut result, digits) = (Array::stale(like.dtype().computed_as(), *like.dims())?, noise.digits(like.dtype()));
    let chunk = chunk_len(like.dims().count(), 32);
    with_float!(result.dtype(), T => threads::for_each_chunk(result.values_mut::<T>(), chunk, |part, out| {
        let uniform = |counter: u64| (random_bits(key, counter) >> (64 - digits)) as T / (1_u64 << digits) as T;
        for (i, out) in ((part * chunk) as u64..).zip(out) {
            *out = match noise {
                Noise::Uniform => uniform(i),
                // Box and Muller's transform.
                Noise::Normal => {
                    let angle = T::from_f64(std::f64::consts::TAU) * uniform(2 * i + 1);
                    (-2.0 * Lane::ln::<false>(1.0 - uniform(2 * i))).sqrt() * Lane::cos::<false>(angle)
                }
            };
        }
    }));
    Ok(result)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::device::DType;

    #[test]
    fn the_stream_is_splitmix64() {
        let published = [6457827717110365317, 3203168211198807973, 9817491932198370423];
        assert_eq!([0, 1, 2].map(|counter| random_bits(1234567, counter)), published);
    }

    #[test]
    fn the_mask_does_not_depend_on_how_the_work_is_split() {
        let ones = Array::full(DType::F32, [100_003].into(), 1.0).unwrap();
        simd::for_each_path(|| {
            for (i, &value) in dropout(&ones, 0.5, 7).unwrap().values::<f32>().iter().enumerate() {
                assert_eq!(value, (random_bits(7, i as u64) >> 63) as f32 * 2.0);
            }
        });
    }
}
