//! The mean squared difference of two float arrays of equal sizes, and its gradient.

use super::math::Lane;
use super::{for_each_element, simd};
use crate::Result;
use crate::device::kernels::reduce;
use crate::device::{Array, Dims, Reduction, with_float};

fn map_difference<T: Lane>(a: &Array, b: &Array, map: impl Fn(T) -> T + Copy + Sync) -> Result<Array> {
    let mut result = [Some(Array::stale(a.dtype(), *a.dims())?)];
    for_each_element::<T, T>(*a.dims(), &[a, b], &mut result, 2, &|inputs, outputs| {
        let elements = outputs[0].iter_mut().zip(inputs[0]).zip(inputs[1]);
        simd::vectorized(
            #[inline(always)]
            move || elements.for_each(|((out, &a), &b)| *out = map(a - b)),
        )
    });
    Ok(result[0].take().expect("the result was just made"))
}

pub(crate) fn mean_square(a: &Array, b: &Array) -> Result<Array> {
    with_float!(a.dtype(), T => {
        let squares = map_difference(a, b, |error: T| error * error)?.into_reshaped([a.dims().count()].into())?;
        let total = reduce(&squares, &[0], Reduction::Sum)?.values::<T>()[0];
        Array::from_fn(Dims::default(), |_| total / a.dims().count() as T)
    })
}

/// `(a - b) * scale * factor`, where `factor` is a scalar.
pub(crate) fn scaled_difference(a: &Array, b: &Array, scale: f64, factor: &Array) -> Result<Array> {
    with_float!(a.dtype(), T => {
        let scale = factor.element::<T>(&[]) * scale as T;
        map_difference(a, b, move |error: T| error * scale)
    })
}
