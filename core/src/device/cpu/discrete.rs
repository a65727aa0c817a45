//! Elementwise kernels on bools and integers, and those that make or take a mask.

use super::{cast, for_each_element, simd, to_vec};
use crate::device::{Array, DType, Dims, Stored, with_element, with_number, with_width};
use crate::error::ensure;
use crate::{Error, Result};
use bytemuck::Pod;

/// Only `Unequal` holds for a NaN.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Comparison {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Logic {
    And,
    Or,
    Xor,
}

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

/// `then` where the mask is set, and `otherwise` elsewhere.
pub(crate) fn choose(dims: Dims, then: &Array, mask: &Array, otherwise: &Array) -> Result<Array> {
    // In every element type, false is the pattern of all zeros.
    let (dtype, mask) = (then.dtype(), cast(mask, then.dtype())?);
    with_width!(dtype, T => {
        map((dtype, dims), [then, &mask, otherwise], |[then, flag, otherwise]: [T; 3]| if flag != 0 { then } else { otherwise })
    })
}

/// The pointwise op of this name on `i64`, wrapping on overflow.
pub(crate) fn integer_arithmetic(name: &str, dims: Dims, inputs: &[&Array]) -> Result<Array> {
    let result = (DType::I64, dims);
    match (name, inputs) {
        ("neg", &[x]) => map(result, [x], |[x]: [i64; 1]| x.wrapping_neg()),
        ("abs", &[x]) => map(result, [x], |[x]: [i64; 1]| x.wrapping_abs()),
        ("add", &[a, b]) => map(result, [a, b], |[a, b]: [i64; 2]| a.wrapping_add(b)),
        ("sub", &[a, b]) => map(result, [a, b], |[a, b]: [i64; 2]| a.wrapping_sub(b)),
        ("mul", &[a, b]) => map(result, [a, b], |[a, b]: [i64; 2]| a.wrapping_mul(b)),
        ("maximum", &[a, b]) => map(result, [a, b], |[a, b]: [i64; 2]| a.max(b)),
        ("minimum", &[a, b]) => map(result, [a, b], |[a, b]: [i64; 2]| a.min(b)),
        ("div" | "rem", &[a, b]) => {
            if let Some(flat) = to_vec::<i64>(b).iter().position(|&divisor| divisor == 0).filter(|_| dims.count() > 0) {
                let position = if b.dims().is_empty() {
                    String::new()
                } else {
                    format!(" at position {:?}", b.layout().unravel(flat))
                };
                return Err(Error::Invalid(format!("integer division by zero{position}")));
            }
            let divide = if name == "div" { i64::wrapping_div } else { i64::wrapping_rem };
            map(result, [a, b], |[a, b]: [i64; 2]| divide(a, b))
        }
        _ => Err(Error::Invalid("it needs floats; `cast` the tensor first".to_owned())),
    }
}

/// Refuses totals, computed as `i64`, that the narrower integer type `dtype` cannot hold.
pub(crate) fn ensure_fits(totals: Array, dtype: DType) -> Result<Array> {
    if totals.dtype() == DType::I64 && dtype != DType::I64 {
        for total in to_vec::<i64>(&totals) {
            let kept = with_element!(dtype, E => E::from_integer(total).to_integer());
            ensure!(kept == total, "the total {total} does not fit in {dtype}; `cast` the tensor to i64 first");
        }
    }
    Ok(totals)
}
