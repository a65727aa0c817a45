//! Elementwise kernels on bools and integers, and those that make or take a mask.

use super::{cast, for_each_element, simd};
use crate::device::{Arithmetic, Array, Check, Comparison, DType, Dims, Logic, with_number, with_width};
use crate::{Error, Result};
use bytemuck::Pod;

/// Applies `function` to `N` inputs that broadcast to `dims`.
fn map<T: Pod + Sync, U: Pod + Send, const N: usize>(
    (dtype, dims): (DType, Dims),
    inputs: [&Array; N],
    function: impl Fn([T; N]) -> U + Sync,
) -> Result<Array> {
    let mut output = [Some(Array::stale(dtype, dims)?)];
    for_each_element::<T, U>(dims, &inputs, &mut output, 1, &|inputs, outputs| {
        simd::vectorized(
            #[inline(always)]
            || {
                let out = &mut *outputs[0];
                let inputs: [&[T]; N] = std::array::from_fn(|n| &inputs[n][..out.len()]);
                for (i, slot) in out.iter_mut().enumerate() {
                    *slot = function(std::array::from_fn(|n| inputs[n][i]));
                }
            },
        )
    });
    Ok(output[0].take().expect("the output was just made"))
}

pub(crate) fn compare(comparison: Comparison, dims: Dims, a: &Array, b: &Array) -> Result<Array> {
    let mask = (DType::Bool, dims);
    with_number!(a.dtype(), T => {
        let less = |inputs| map(mask, inputs, |[a, b]: [T; 2]| u8::from(a < b));
        let at_most = |inputs| map(mask, inputs, |[a, b]: [T; 2]| u8::from(a <= b));
        let equal_is = |wanted| map(mask, [a, b], |[a, b]: [T; 2]| u8::from((a == b) == wanted));
        match comparison {
            Comparison::Equal => equal_is(true),
            Comparison::Unequal => equal_is(false),
            Comparison::Less => less([a, b]),
            Comparison::AtMost => at_most([a, b]),
            Comparison::Greater => less([b, a]),
            Comparison::AtLeast => at_most([b, a]),
        }
    })
}

pub(crate) fn logic(logic: Logic, dims: Dims, a: &Array, b: &Array) -> Result<Array> {
    let mask = (DType::Bool, dims);
    match logic {
        Logic::And => map(mask, [a, b], |[a, b]: [u8; 2]| a & b),
        Logic::Or => map(mask, [a, b], |[a, b]: [u8; 2]| a | b),
        Logic::Xor => map(mask, [a, b], |[a, b]: [u8; 2]| a ^ b),
    }
}

pub(crate) fn choose(dims: Dims, then: &Array, mask: &Array, otherwise: &Array) -> Result<Array> {
    // In every element type, false is the pattern of all zeros.
    let (dtype, mask) = (then.dtype(), cast(mask, then.dtype())?);
    with_width!(dtype, T => {
        map((dtype, dims), [then, &mask, otherwise], |[then, flag, otherwise]: [T; 3]| if flag != 0 { then } else { otherwise })
    })
}

pub(crate) fn integer_arithmetic(op: Arithmetic, dims: Dims, a: &Array, b: &Array) -> Result<Array> {
    let result = (DType::I64, dims);
    match op {
        Arithmetic::Neg => map(result, [a], |[x]: [i64; 1]| x.wrapping_neg()),
        Arithmetic::Abs => map(result, [a], |[x]: [i64; 1]| x.wrapping_abs()),
        Arithmetic::Add => map(result, [a, b], |[a, b]: [i64; 2]| a.wrapping_add(b)),
        Arithmetic::Sub => map(result, [a, b], |[a, b]: [i64; 2]| a.wrapping_sub(b)),
        Arithmetic::Mul => map(result, [a, b], |[a, b]: [i64; 2]| a.wrapping_mul(b)),
        Arithmetic::Maximum => map(result, [a, b], |[a, b]: [i64; 2]| a.max(b)),
        Arithmetic::Minimum => map(result, [a, b], |[a, b]: [i64; 2]| a.min(b)),
        Arithmetic::Div | Arithmetic::Rem => {
            let divide = if op == Arithmetic::Div { i64::wrapping_div } else { i64::wrapping_rem };
            map(result, [a, b], |[a, b]: [i64; 2]| divide(a, b))
        }
    }
}

pub(crate) fn checked(integers: &Array, check: Check) -> Result<Array> {
    let (integers, (first, count)) = (cast(integers, DType::I64)?.contiguous()?, check.span());
    let values = integers.values::<i64>();
    match values.iter().position(|value| value.wrapping_sub(first) as u64 >= count) {
        Some(flat) => Err(Error::Invalid(check.failure(values[flat], flat, *integers.dims()))),
        None => Ok(integers),
    }
}
