//! Cuts a product into panels for the tile kernel.
//!
//! A panel of `b`, one tile wide, stays in the first-level cache while a block of `a` streams past it from the
//! second. The tiles read through strides, so an operand is packed only where that pays for itself.

use super::pack::{pack, with_scratch};
use super::tile::{self, COMPACT_BYTES, PREFETCH_DEPTH, TILE_ROWS, TILE_VECTORS};
use super::vector::Vector;
use super::{Mat, Product, Write};
use crate::device::CACHE_LINE;
use std::ops::Range;

/// Half of a first-level cache, in bytes.
const PANEL_BYTES: usize = 16 << 10;
/// Most of a second-level cache, in bytes.
const BLOCK_BYTES: usize = 320 << 10;
/// A matrix of more bytes than this is unlikely to stay in any cache.
const UNCACHED_BYTES: usize = 8 << 20;
/// How many sequential streams the hardware's prefetcher can be trusted to follow.
const STREAMS: usize = 16;
/// The terms that one pass adds when `b` is read in place from memory. Each is a row of `b`, and so a stream.
const STREAMED_DEPTH: usize = 8;
/// The bytes of a panel when `b` is read in place from the second-level cache.
const CACHED_PANEL_BYTES: usize = 8 << 10;

/// # Safety
/// The CPU must have `V`'s instructions, and nothing else may reach the cells of `c` meanwhile.
#[inline(always)]
pub(super) unsafe fn multiply<V: Vector>(product: &Product<V::Lane>) {
    let Product { a, b, .. } = product;
    let padded_cols = b.cols.next_multiple_of(V::LANES);
    let packed_len = b.rows.saturating_mul(padded_cols);
    // SAFETY: the caller vouches for the CPU. The tiles get only contiguous rows of whole vectors, and one view of `c`.
    unsafe {
        if !is_compact(a) || is_output_bound(product) || packed_len > COMPACT_BYTES / size_of::<V::Lane>() {
            multiply_in_blocks::<V>(product);
        } else if b.col_stride == 1 && b.cols == padded_cols && is_compact(b) {
            tile::multiply::<V>(product, None);
        } else {
            with_scratch(packed_len, |scratch| {
                let (b, c) = (pack::<V>(b, scratch, padded_cols), product.c.block_unchecked(0..a.rows, 0..b.cols));
                tile::multiply::<V>(&Product { c, b, ..*product }, None);
            });
        }
    }
}

/// How to cut a product, and what to pack.
struct Plan {
    /// The rows in a block of `a`.
    height: usize,
    /// The terms of the sum in a block of `a` and in a panel of `b`.
    depth: usize,
    /// The row stride of a packed block, if `a` is to be packed.
    a_stride: Option<usize>,
    /// The leading columns of `b` that are read where they lie: whole panels of contiguous rows.
    in_place: usize,
}

impl Plan {
    #[inline(always)]
    fn new<V: Vector>(product: &Product<V::Lane>) -> Self {
        let Product { a, b, .. } = product;
        let (m, k, n) = (a.rows, a.cols, b.cols);
        let (size, width) = (size_of::<V::Lane>(), TILE_VECTORS * V::LANES);

        // With few rows, `b` is hardly reused. It is best read in place, a few of its rows at a time.
        let streaming = m <= 2 * TILE_ROWS && b.col_stride == 1 && n >= width && !is_compact(b);
        let in_place = if streaming || b.col_stride == 1 && is_compact(b) { n - n % width } else { 0 };
        // Each instalment of terms is a pass over `c`, which for several rows costs more than reading a cached `b`.
        let deepest = match streaming {
            true if m >= 4 && k * n * size <= BLOCK_BYTES => CACHED_PANEL_BYTES / (width * size),
            true => STREAMED_DEPTH,
            false => PANEL_BYTES / (width * size),
        };
        let depth = even_step(k, deepest, V::SQUARE);

        // An odd number of cache lines spreads the rows over all of the cache's sets.
        let row_bytes = ((depth * size).div_ceil(CACHE_LINE) | 1) * CACHE_LINE;
        let tallest = if is_output_bound(product) { STREAMS } else { BLOCK_BYTES / row_bytes };
        let height = even_step(m, tallest, TILE_ROWS);
        // Packing `a` is repaid over the panels: soon if its rows are scattered, and late if they are only far apart.
        let panels_to_repay = if a.col_stride != 1 {
            2
        } else if k > depth {
            16
        } else {
            usize::MAX
        };
        let pack_a = n / width >= panels_to_repay && !is_compact(a);
        Self { height, depth, a_stride: pack_a.then_some(row_bytes / size), in_place }
    }
}

/// # Safety
/// The CPU must have `V`'s instructions, and nothing else may reach the cells of `c` meanwhile.
#[inline(never)]
unsafe fn multiply_in_blocks<V: Vector>(product: &Product<V::Lane>) {
    let Product { c, write, a, b } = product;
    let Plan { height, depth, a_stride, in_place } = Plan::new::<V>(product);
    let width = TILE_VECTORS * V::LANES;
    let look_ahead = !is_compact(b);

    with_scratch(depth * width + height * a_stride.unwrap_or(0), |scratch| {
        let (b_scratch, a_scratch) = scratch.split_at_mut(depth * width);
        for rows in steps(0..a.rows, height) {
            for terms in steps(0..a.cols, depth) {
                let a = a.block(rows.clone(), terms.clone());
                // SAFETY: the caller vouches for the CPU.
                let a = a_stride.map_or(a, |stride| unsafe { pack::<V>(&a, a_scratch, stride) });
                let panel = |cols: Range<usize>| b.block(terms.clone(), cols);
                let write = if terms.start == 0 { *write } else { Write::Add };

                for cols in steps(0..in_place, in_place).chain(steps(in_place..b.cols, width)) {
                    let next = (look_ahead && cols.end < b.cols).then(|| panel(cols.end..b.cols.min(cols.end + width)));
                    let b = panel(cols.clone());
                    // SAFETY: the caller vouches for the CPU. One block of `c` exists at a time. The rows of `b` are
                    // contiguous whole vectors, either as they lie or once packed.
                    unsafe {
                        let b = if cols.start < in_place { b } else { pack::<V>(&b, b_scratch, width) };
                        let c = c.block_unchecked(rows.clone(), cols.clone());
                        tile::multiply::<V>(&Product { c, write: write.columns(cols), a, b }, next);
                    }
                }
            }
        }
    });
}

#[inline(always)]
fn is_compact<T>(matrix: &Mat<T>) -> bool {
    ((matrix.rows - 1) * matrix.row_stride + (matrix.cols - 1) * matrix.col_stride) * size_of::<T>() < COMPACT_BYTES
}

/// Whether the time goes to writing `c`, which is then best done along a few rows at a time.
#[inline(always)]
fn is_output_bound<T>(Product { c, a, .. }: &Product<T>) -> bool {
    a.cols < PREFETCH_DEPTH
        && c.rows * c.cols * size_of::<T>() > UNCACHED_BYTES
        && c.cols * size_of::<T>() > 8 * CACHE_LINE
}

/// A step of about `most` at most that cuts `len` into nearly equal parts.
#[inline]
fn even_step(len: usize, most: usize, multiple: usize) -> usize {
    if len <= most { len } else { len.div_ceil(len.div_ceil(most)).next_multiple_of(multiple) }
}

#[inline]
fn steps(range: Range<usize>, step: usize) -> impl Iterator<Item = Range<usize>> {
    // Unlike `step_by`, this does not divide, which would show in the smallest products.
    let mut end = range.start;
    std::iter::from_fn(move || {
        let start = end;
        end = range.end.min(start + step);
        (start < end).then_some(start..end)
    })
}
