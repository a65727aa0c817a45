//! The mean squared difference of two float arrays of equal sizes, and its gradient.

use super::math::Lane;
use super::rows::sum_of;
use super::strided::{Reader, untransposed};
use super::{chunk_len, for_each_element, simd, threads};
use crate::Result;
use crate::device::{Array, DType, Dims, with_float};

/// Blocks of a fixed length give one result at any thread count.
const BLOCK: usize = 4096;

/// The elements of one block, where they lie or else gathered in `scratch`.
#[inline]
fn block<'a, T: Lane>(array: &'a Array, index: usize, scratch: &'a mut Vec<T>) -> &'a [T] {
    let start = index * BLOCK;
    if let Some(values) = array.as_slice() {
        return &values[start..values.len().min(start + BLOCK)];
    }
    scratch.resize(BLOCK.min(array.dims().count() - start), T::ZERO);
    Reader::new(array, *array.dims()).read(start, scratch);
    scratch
}

/// Fills in the sum of the squared differences of each block, from the one numbered `first`.
fn sum_blocks<T: Lane>([a, b]: [&Array; 2], first: usize, totals: &mut [f64]) {
    let (mut of_a, mut of_b) = (Vec::new(), Vec::new());
    for (index, total) in (first..).zip(totals) {
        let blocks = [block::<T>(a, index, &mut of_a), block(b, index, &mut of_b)];
        *total = simd::vectorized(
            #[inline(always)]
            || sum_of(blocks, |[a, b]| (a - b) * (a - b)),
        );
    }
}

fn sum_of_squares<T: Lane>(operands: [&Array; 2], count: usize) -> Result<f64> {
    if count <= BLOCK {
        let mut total = [0.0];
        sum_blocks::<T>(operands, 0, &mut total);
        return Ok(total[0]);
    }
    let (copies, blocks) = (operands.map(untransposed::<T>), count.div_ceil(BLOCK));
    let operands = [0, 1].map(|side| copies[side].as_ref().unwrap_or(operands[side]));
    let (mut totals, per_task) = (Array::stale(DType::F64, [blocks].into())?, chunk_len(blocks, 2 * BLOCK));
    threads::for_each_chunk(totals.values_mut(), per_task, |task, totals| {
        sum_blocks::<T>(operands, task * per_task, totals)
    });
    Ok(totals.values::<f64>().iter().sum())
}

pub(crate) fn mean_square(a: &Array, b: &Array) -> Result<Array> {
    let count = a.dims().count();
    with_float!(a.dtype(), T => {
        let mean = sum_of_squares::<T>([a, b], count)? / count as f64;
        Array::from_fn(Dims::default(), |_| T::from_f64(mean))
    })
}

/// `(a - b) * scale * factor`, where `factor` is a scalar.
pub(crate) fn scaled_difference(a: &Array, b: &Array, scale: f64, factor: &Array) -> Result<Array> {
    let mut result = [Some(Array::stale(a.dtype(), *a.dims())?)];
    with_float!(a.dtype(), T => {
        let scale = factor.element::<T>(&[]) * scale as T;
        for_each_element::<T, T>(*a.dims(), &[a, b], &mut result, 2, &|inputs, outputs| {
            let elements = outputs[0].iter_mut().zip(inputs[0]).zip(inputs[1]);
            simd::vectorized(
                #[inline(always)]
                move || elements.for_each(|((out, &a), &b)| *out = (a - b) * scale),
            )
        });
    });
    Ok(result[0].take().expect("the result was just made"))
}
