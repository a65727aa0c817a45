//! The innermost kernel: a tile of the output is summed in registers, one outer product at a time.

use super::super::math::Lane;
use super::pack::CACHE_LINE;
use super::vector::Vector;
use super::{Mat, Product, Write};

/// Six rows of two vectors, two vectors of `b` and one of `a` fill the 16 registers of AVX2. WebAssembly also
/// needs one for each product, and its engine keeps some, so six rows would spill.
pub(super) const TILE_ROWS: usize = if cfg!(target_arch = "wasm32") { 4 } else { 6 };
/// NEON has 32 registers, of which six rows of four vectors take 24.
pub(super) const TILE_VECTORS: usize = if cfg!(target_arch = "aarch64") { 4 } else { 2 };
/// A tile with fewer terms than this ends before a prefetch of its output would arrive.
pub(super) const PREFETCH_DEPTH: usize = 48;
/// The terms that a whole tile adds in one round of its loop. In Chromium, more than one is slower.
const UNROLLED: usize = if cfg!(target_arch = "wasm32") { 1 } else { 4 };

/// Computes `product` one panel of `TILE_VECTORS` vectors at a time, and meanwhile draws `next` towards the cache.
///
/// # Safety
/// The CPU must have `V`'s instructions. The rows of `b` must be contiguous, and readable up to a whole number of
/// vectors.
#[inline(always)]
pub(super) unsafe fn multiply<V: Vector>(product: &Product<V::Lane>, next: Option<Mat<V::Lane>>) {
    let mut lookahead = next.map(|next| Lookahead::new(next, product.c.rows.div_ceil(TILE_ROWS)));
    // SAFETY: the caller's promises, and each panel has as many vectors as its columns need.
    unsafe {
        V::compiled(
            #[inline(always)]
            || {
                let mut col = 0;
                while col + (TILE_VECTORS - 1) * V::LANES < product.c.cols {
                    panel::<V, TILE_VECTORS>(product, col, &mut lookahead);
                    col += TILE_VECTORS * V::LANES;
                }
                if TILE_VECTORS > 2 && col + V::LANES < product.c.cols {
                    panel::<V, 2>(product, col, &mut lookahead);
                    col += 2 * V::LANES;
                }
                if col < product.c.cols {
                    panel::<V, 1>(product, col, &mut lookahead);
                }
            },
        );
    }
}

/// Prefetches a block in instalments, because a burst of requests would stall the multiplications.
struct Lookahead<'a, T> {
    block: Mat<'a, T>,
    done: usize,
    instalment: usize,
}

impl<'a, T> Lookahead<'a, T> {
    fn new(block: Mat<'a, T>, instalments: usize) -> Self {
        let block = if block.col_stride == 1 { block } else { block.transposed() };
        Self { instalment: block.rows.div_ceil(instalments), block, done: 0 }
    }

    #[inline(always)]
    fn advance<V: Vector<Lane = T>>(&mut self) {
        let end = self.block.rows.min(self.done + self.instalment);
        for row in self.done..end {
            let mut col = 0;
            while col < self.block.cols {
                V::prefetch(self.block.at(row, col));
                col += CACHE_LINE / size_of::<T>();
            }
            V::prefetch(self.block.at(row, self.block.cols - 1));
        }
        self.done = end;
    }
}

/// # Safety
/// As for [`multiply`]. Each of the `VECTORS` vectors from `col` on must hold a column of the product.
#[inline(always)]
unsafe fn panel<V: Vector, const VECTORS: usize>(
    product: &Product<V::Lane>,
    col: usize,
    lookahead: &mut Option<Lookahead<V::Lane>>,
) {
    let mut row = 0;
    while row < product.c.rows {
        if let Some(lookahead) = lookahead {
            lookahead.advance::<V>();
        }
        // SAFETY: each arm takes no more rows than are left.
        row += unsafe {
            match product.c.rows - row {
                1 => tile::<V, 1, VECTORS>(product, row, col),
                2 | 3 => tile::<V, 2, VECTORS>(product, row, col),
                // Two rows alone cannot keep the multipliers busy, so 8 is better cut in half.
                4 | 5 | 8 => tile::<V, 4, VECTORS>(product, row, col),
                _ => tile::<V, TILE_ROWS, VECTORS>(product, row, col),
            }
        };
    }
}

/// Computes `ROWS` rows from `top` on, and returns their count.
///
/// # Safety
/// As for [`panel`]. The rows must be in the product.
#[inline(always)]
#[expect(clippy::needless_range_loop, reason = "the indices also place the pointers")]
unsafe fn tile<V: Vector, const ROWS: usize, const VECTORS: usize>(
    product: &Product<V::Lane>,
    top: usize,
    first_col: usize,
) -> usize {
    let Product { c, write, a, b } = product;
    // SAFETY: `a` is read at its cells, and `b` in the whole vectors that the caller vouches for. `c` and the bias
    // have `c.cols` columns, and their last vector is masked unless it is whole.
    unsafe {
        let mut sums = [[V::splat(Lane::ZERO); VECTORS]; ROWS];
        if a.cols >= PREFETCH_DEPTH {
            for row in 0..ROWS {
                V::prefetch(c.at(top + row, first_col));
                V::prefetch(c.at(top + row, first_col + VECTORS * V::LANES - 1));
            }
        }

        let mut lefts = [a.ptr; ROWS];
        for row in 0..ROWS {
            // Knowing the rows to be evenly spaced, LLVM steps from each to the next, in a chain as slow as the products.
            lefts[row] = V::opaque(a.at(top + row, 0));
        }
        let (mut offset, mut right, mut terms) = (0, b.ptr.add(first_col), a.cols);
        // The fewer other instructions, the less a core that is shared with another thread slows down.
        while ROWS == TILE_ROWS && VECTORS == TILE_VECTORS && a.col_stride == 1 && terms >= UNROLLED {
            for term in 0..UNROLLED {
                add_outer_product(&mut sums, &lefts, offset + term, right.add(term * b.row_stride));
            }
            (offset, right, terms) = (offset + UNROLLED, right.wrapping_add(UNROLLED * b.row_stride), terms - UNROLLED);
        }
        for _ in 0..terms {
            add_outer_product(&mut sums, &lefts, offset, right);
            (offset, right) = (offset + a.col_stride, right.wrapping_add(b.row_stride));
        }

        let addend = match write {
            Write::Overwrite => None,
            Write::Add => Some((c.at(top, 0).cast_const(), c.row_stride)),
            Write::Bias(bias) => Some((bias.as_ptr(), 0)),
        };
        for vector in 0..VECTORS {
            let col = first_col + vector * V::LANES;
            let len = c.cols - col;
            let whole = vector + 1 < VECTORS || len >= V::LANES;
            if let Some((addend, stride)) = addend {
                for row in 0..ROWS {
                    let from = addend.add(row * stride + col);
                    sums[row][vector] =
                        sums[row][vector].add(if whole { V::load(from) } else { V::load_first(from, len) });
                }
            }
            for row in 0..ROWS {
                let (sum, to) = (sums[row][vector], c.at(top + row, col));
                if whole { sum.store(to) } else { sum.store_first(to, len) }
            }
        }
    }
    ROWS
}

/// Adds the value at `offset` from each of `lefts`, times the vectors at `right`, to that row of `sums`.
///
/// # Safety
/// The CPU must have `V`'s instructions, and all those values must be readable.
#[inline(always)]
#[expect(clippy::needless_range_loop, reason = "the indices also place the pointers")]
pub(super) unsafe fn add_outer_product<V: Vector, const ROWS: usize, const VECTORS: usize>(
    sums: &mut [[V; VECTORS]; ROWS],
    lefts: &[*const V::Lane; ROWS],
    offset: usize,
    right: *const V::Lane,
) {
    // SAFETY: the caller's promises.
    unsafe {
        let mut factors = [V::splat(Lane::ZERO); VECTORS];
        for vector in 0..VECTORS {
            factors[vector] = V::load(right.add(vector * V::LANES));
        }
        for row in 0..ROWS {
            let value = V::splat(*lefts[row].add(offset));
            for vector in 0..VECTORS {
                sums[row][vector] = value.mul_add(factors[vector], sums[row][vector]);
            }
        }
    }
}
