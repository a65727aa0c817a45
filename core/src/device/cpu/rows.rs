//! Loops over whole rows, which several kernel families share.

use super::math::Lane;
use super::{chunk_len, threads};
use crate::Result;
use crate::device::Array;

/// Independent accumulators, which let a row vectorise with the same result on every vector width.
pub(super) const LANES: usize = 32;

/// Fills a new array like `inputs[0]`, handing `rows` whole rows of it and of each input, and the first row's number.
pub(super) fn for_each_row_block<T: Lane, const N: usize>(
    inputs: [&Array; N],
    cost: usize,
    rows: impl Fn(usize, [&[T]; N], &mut [T]) + Sync,
) -> Result<Array> {
    let dims = *inputs[0].dims();
    let mut result = Array::stale(inputs[0].dtype(), dims)?;
    let inputs: smallvec::SmallVec<[Array; N]> =
        inputs.iter().map(|input| input.contiguous()).collect::<Result<_>>()?;
    if dims.count() > 0 {
        let width = dims[dims.len() - 1];
        let block = chunk_len(dims.count() / width, width * cost);
        threads::for_each_chunk(result.values_mut(), block * width, |i, out| {
            rows(i * block, std::array::from_fn(|n| &inputs[n].values()[i * block * width..][..out.len()]), out)
        });
    }
    Ok(result)
}

/// Combines the elements of a row.
#[inline(always)]
pub(super) fn fold_row<T: Copy>(row: &[T], identity: T, combine: impl Fn(T, T) -> T) -> T {
    let (groups, rest) = row.as_chunks::<LANES>();
    let total = rest.iter().fold(identity, |total, &value| combine(total, value));
    if groups.is_empty() {
        return total;
    }
    let mut lanes = [identity; LANES];
    for group in groups {
        for i in 0..LANES {
            lanes[i] = combine(lanes[i], group[i]);
        }
    }
    let quarter: [T; 8] =
        std::array::from_fn(|i| combine(combine(lanes[i], lanes[i + 8]), combine(lanes[i + 16], lanes[i + 24])));
    // If LLVM sees this serial tail, it shapes the loop above to suit it, which then runs at a quarter of the speed.
    std::hint::black_box(quarter).into_iter().fold(total, combine)
}

/// The sum of `term` over the columns of some rows of one length. It is the same on every vector width.
#[inline(always)]
pub(super) fn sum_of<T: Lane, const N: usize>(rows: [&[T]; N], term: impl Fn([T; N]) -> T) -> f64 {
    /// Longer rows are summed in blocks, which bounds rounding error.
    const BLOCK: usize = 128 * LANES;
    let (len, mut total, mut start) = (rows[0].len(), 0.0, 0);
    while len - start >= LANES {
        let end = start + BLOCK.min((len - start) / LANES * LANES);
        let mut lanes = [T::ZERO; LANES];
        while start < end {
            let groups: [&[T]; N] = std::array::from_fn(|row| &rows[row][start..][..LANES]);
            for (i, lane) in lanes.iter_mut().enumerate() {
                *lane += term(std::array::from_fn(|row| groups[row][i]));
            }
            start += LANES;
        }
        let eighths: [T; 8] = std::array::from_fn(|i| (lanes[i] + lanes[i + 8]) + (lanes[i + 16] + lanes[i + 24]));
        let quarters: [T; 4] = std::array::from_fn(|i| eighths[i] + eighths[i + 4]);
        total += ((quarters[0] + quarters[2]) + (quarters[1] + quarters[3])).to_f64();
    }
    let mut rest = T::ZERO;
    for column in start..len {
        rest += term(rows.map(|row| row[column]));
    }
    total + rest.to_f64()
}
