//! The CPU back end. `families.rs` says what each of its kernels does.

mod attention;
mod batch_norm;
mod cast;
mod conv;
mod discrete;
mod elementwise;
pub(crate) mod gemm;
mod index;
#[cfg(feature = "linalg")]
pub(crate) mod linalg;
pub(crate) mod math;
mod matmul;
mod max_pool;
mod mean_square;
mod norm;
mod order;
mod random;
mod reduce;
mod resample;
mod rotary;
mod rows;
pub(crate) mod simd;
mod softmax;
mod step;
mod strided;
pub(crate) mod threads;

pub(crate) use attention::Attention;
pub(super) use batch_norm::{batch_norm, batch_norm_backward, measure_channels};
pub(crate) use cast::cast;
pub(super) use conv::convolve;
pub(super) use discrete::{checked, choose, compare, integer_arithmetic, logic};
pub(super) use elementwise::add_assign;
pub(crate) use elementwise::for_each_element;
pub(super) use index::{gather, index_add, index_select, scatter_add};
pub(super) use matmul::{matmul, matrix_product};
pub(super) use max_pool::{add_at_winners, max_pool, take_winners};
pub(crate) use mean_square::{mean_square, scaled_difference};
pub(super) use norm::{row_norm, row_norm_backward};
pub(super) use order::{cumsum, ranking, sample};
pub(crate) use random::random_bits;
pub(super) use random::{dropout, noise};
pub(super) use reduce::{position_of, reduce_middle};
pub(super) use resample::resample;
pub(super) use rotary::rotate;
pub(super) use softmax::{mean_surprise, mean_surprise_backward, softmax, softmax_backward};
pub(super) use step::{adam, rms_prop, sgd};
pub(crate) use strided::{copy, to_vec};
pub(super) use strided::{write_among_zeros, write_slice};

use crate::Result;
use crate::device::{Array, Element};
use std::sync::OnceLock;

/// How many of `items` one task takes, when each costs as much as `cost` additions. Small work stays on one thread.
#[inline]
fn chunk_len(items: usize, cost: usize) -> usize {
    /// The least work, in additions, that pays for handing it to another thread.
    const GRAIN: usize = 1 << 15;
    let tasks = items.saturating_mul(cost) / GRAIN;
    if tasks < 2 || threads::count() == 1 {
        return items.max(1);
    }
    items.div_ceil(tasks.min(4 * threads::count()))
}

/// Runs each task with `len` stale values of its own.
fn for_each_with_scratch<T: math::Lane + Element, I: Send>(
    items: Vec<I>,
    len: usize,
    task: impl Fn(I, &mut [T]) + Sync,
) -> Result<()> {
    let failure = OnceLock::new();
    threads::for_each_item(items, |item| match Array::stale(T::DTYPE, [len].into()) {
        Ok(mut scratch) => task(item, scratch.values_mut()),
        Err(error) => _ = failure.set(error),
    });
    failure.into_inner().map_or(Ok(()), Err)
}
