//! What the norms do around their launches.

use crate::Result;
use crate::device::kernels::reduce;
use crate::device::{Array, Reduction, RowNorm};

pub(in crate::device) trait NormalisesRows {
    /// From a contiguous `x`, weight and cotangent, fills the gradient of `x` and each row's term of the weight's.
    fn pull_rows(&self, norm: RowNorm, inputs: [&Array; 3], outputs: [&Array; 2]) -> Result<()>;
}

pub(in crate::device) fn row_norm_backward(
    gpu: &impl NormalisesRows,
    norm: RowNorm,
    x: &Array,
    weight: &Array,
    cotangent: &Array,
) -> Result<[Array; 3]> {
    let (x, cotangent) = (x.contiguous()?, cotangent.contiguous()?);
    let (of_x, weight_terms) = (x.fresh_like()?, x.fresh_like()?);
    gpu.pull_rows(norm, [&x, weight, &cotangent], [&of_x, &weight_terms])?;
    Ok([of_x, reduce(&weight_terms, &[0], Reduction::Sum)?, reduce(&cotangent, &[0], Reduction::Sum)?])
}

/// New vectors with an element for each channel of `x`.
pub(in crate::device) fn per_channel<const N: usize>(x: &Array) -> Result<[Array; N]> {
    let vectors: Vec<Array> = (0..N).map(|_| x.fresh(x.dtype(), [x.dims()[1]].into())).collect::<Result<_>>()?;
    Ok(vectors.try_into().unwrap_or_else(|_| unreachable!("there are N")))
}
