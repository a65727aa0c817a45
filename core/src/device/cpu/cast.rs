//! Conversions between element types.

use super::strided::TILE;
use super::{chunk_len, simd, threads};
use crate::Result;
use crate::device::{Array, DType, Element, with_element, with_width};
use bytemuck::{cast_slice, cast_slice_mut};
use half::slice::HalfFloatSliceExt;
use half::{bf16, f16};

type Convert = fn(&[u8], &mut [u8]);

pub(crate) fn cast(array: &Array, dtype: DType) -> Result<Array> {
    if array.dtype() == dtype {
        return Ok(array.clone());
    }
    let (array, mut result) = (array.contiguous()?, Array::stale(dtype, *array.dims())?);
    let (chunk, (first, second)) = (chunk_len(array.dims().count(), 1), route(array.dtype(), dtype));
    let (from_size, to_size) = (array.dtype().size(), dtype.size());
    let from: &[u8] = with_width!(array.dtype(), T => cast_slice::<T, _>(array.values()));
    let to: &mut [u8] = with_width!(dtype, T => cast_slice_mut::<T, _>(result.values_mut()));
    threads::for_each_chunk(to, chunk * to_size, |i, to| {
        let from = &from[i * chunk * from_size..][..to.len() / to_size * from_size];
        let Some(second) = second else { return first(from, to) };
        let mut tile = [0_u64; TILE];
        for (from, to) in from.chunks(TILE * from_size).zip(to.chunks_mut(TILE * to_size)) {
            let wide = cast_slice_mut(&mut tile[..to.len() / to_size]);
            first(from, wide);
            second(wide, to);
        }
    });
    Ok(result)
}

/// One conversion, or two by way of a 64-bit type that holds every value. A loop for each pair is slow to compile.
fn route(from: DType, to: DType) -> (Convert, Option<Convert>) {
    if let Some(direct) = for_halves(from, to) {
        return (direct, None);
    }
    let is_exact = from == DType::I64 || !(from.is_float() || to.is_float());
    let (wide, widen, narrow): (DType, Convert, Convert) = if is_exact {
        (DType::I64, with_element!(from, E => convert::<E, i64>), with_element!(to, E => convert::<i64, E>))
    } else {
        (DType::F64, with_element!(from, E => convert::<E, f64>), with_element!(to, E => convert::<f64, E>))
    };
    match wide {
        _ if from == wide => (narrow, None),
        _ if to == wide => (widen, None),
        _ => (widen, Some(narrow)),
    }
}

/// Every op on half floats makes two of these conversions.
fn for_halves(from: DType, to: DType) -> Option<Convert> {
    Some(match (from, to) {
        (DType::F16, DType::F32) => |from, to| cast_slice::<_, f16>(from).convert_to_f32_slice(cast_slice_mut(to)),
        (DType::BF16, DType::F32) => |from, to| cast_slice::<_, bf16>(from).convert_to_f32_slice(cast_slice_mut(to)),
        (DType::F32, DType::F16) => |from, to| cast_slice_mut::<_, f16>(to).convert_from_f32_slice(cast_slice(from)),
        (DType::F32, DType::BF16) => |from, to| {
            let pairs = cast_slice_mut::<_, bf16>(to).iter_mut().zip(cast_slice::<_, f32>(from));
            simd::vectorized(
                #[inline(always)]
                || pairs.for_each(|(slot, &value)| *slot = bf16::from_f32(value)),
            )
        },
        _ => return None,
    })
}

fn convert<From: Element, To: Element>(from: &[u8], to: &mut [u8]) {
    for (slot, &bits) in cast_slice_mut::<_, To::Bits>(to).iter_mut().zip(cast_slice(from)) {
        let (value, is_exact) = (From::from_bits(bits), !From::DTYPE.is_float());
        *slot =
            if is_exact { To::from_integer(value.to_integer()) } else { To::from_float(value.to_float()) }.to_bits();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_route_gives_what_one_conversion_would() {
        use DType::*;
        let all = [F16, BF16, F32, F64, I32, I64, U32, U8, Bool];
        let samples = [0.0, -0.0, 1.0, -1.5, 255.5, 257.0, 65_519.0, 16_777_217.0, -3e9, 5e18, f64::INFINITY];
        for (from, to) in all.into_iter().flat_map(|from| all.map(|to| (from, to))) {
            let sizes = [TILE + samples.len()].into();
            let source = cast(&Array::from_fn(sizes, |i| samples[i % samples.len()]).unwrap(), from).unwrap();
            let bytes = |array: &Array| with_width!(array.dtype(), T => cast_slice::<T, u8>(array.values()).to_vec());
            let mut expected = Array::stale(to, sizes).unwrap();
            with_element!(from, From => with_element!(to, To => convert::<From, To>(
                cast_slice(source.values::<<From as crate::device::Stored>::Bits>()),
                cast_slice_mut(expected.values_mut::<<To as crate::device::Stored>::Bits>()),
            )));
            assert_eq!(bytes(&cast(&source, to).unwrap()), bytes(&expected), "{from} to {to}");
        }
    }
}
