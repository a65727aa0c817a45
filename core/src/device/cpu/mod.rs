//! The CPU back end.

mod attention;
mod batch_norm;
mod buffer;
mod conv;
mod discrete;
mod dropout;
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
mod reduce;
mod resample;
mod rotary;
pub(crate) mod simd;
mod softmax;
pub(crate) mod step;
mod strided;
pub(crate) mod threads;

pub(crate) use attention::Attention;
pub(crate) use batch_norm::{Channel, channel_responses, measure_channels, pull_channels, scale_channels};
pub(super) use buffer::Buffer;
pub(crate) use conv::convolve;
pub(crate) use discrete::{Comparison, Logic, choose, compare, ensure_fits, integer_arithmetic, logic};
pub(crate) use dropout::dropout;
pub(crate) use elementwise::{add_assign, for_each_element};
pub(crate) use index::{checked_indices, gather, index_add, index_select, scatter_add};
pub(crate) use matmul::{matmul, matrix_product};
pub(crate) use max_pool::{add_at_winners, max_pool, take_winners};
pub(crate) use mean_square::{mean_square, scaled_difference};
pub(crate) use norm::RowNorm;
pub(crate) use order::{Order, cumsum, ranking, sample};
pub(crate) use reduce::{Reduction, position_of, reduce};
pub(crate) use resample::resample;
pub(crate) use rotary::Rotation;
pub(crate) use softmax::{Scale, mean_surprise, mean_surprise_backward, softmax, softmax_backward};
pub(super) use strided::write_among_zeros;
pub(crate) use strided::{cast, concat, copy, to_vec, write_slice};

/// How many of `items` one task takes, when each costs as much as `cost` additions. Small work stays on one thread.
fn chunk_len(items: usize, cost: usize) -> usize {
    /// The least work, in additions, that pays for handing it to another thread.
    const GRAIN: usize = 1 << 15;
    let tasks = items.saturating_mul(cost) / GRAIN;
    if tasks < 2 || threads::count() == 1 {
        return items.max(1);
    }
    items.div_ceil(tasks.min(4 * threads::count()))
}
