//! The innermost kernel: a tile of the output is summed in registers, one outer product at a time.

use super::super::math::Lane;
use super::vector::Vector;
use super::{Mat, Product, Write};
use crate::device::CACHE_LINE;

/// Six rows of two vectors, two vectors of `b` and one of `a` fill the 16 registers of AVX2. WebAssembly also
/// needs one for each product, and its engine keeps some, so six rows would spill.
pub(super) const TILE_ROWS: usize = if cfg!(target_arch = "wasm32") { 4 } else { 6 };
/// NEON has 32 registers, of which six rows of four vectors take 24.
pub(super) const TILE_VECTORS: usize = if cfg!(target_arch = "aarch64") { 4 } else { 2 };
/// A single row needs this many sums under way to keep up with memory.
const ROW_VECTORS: usize = 8;
/// A tile with fewer terms than this ends before a prefetch of its output would arrive.
pub(super) const PREFETCH_DEPTH: usize = 48;
/// The terms that a whole tile adds in one round of its loop. In Chromium, more than one is slower.
pub(super) const UNROLLED: usize = if cfg!(target_arch = "wasm32") { 1 } else { 4 };
/// An operand that spans no more bytes than this stays cached whatever its strides.
pub(super) const COMPACT_BYTES: usize = 32 << 10;

/// Computes `product` one panel of `TILE_VECTORS` vectors at a time, and meanwhile draws `next` towards the cache.
///
/// # Safety
/// The CPU must have `V`'s instructions, and nothing else may reach the cells of `c` meanwhile. The rows of `b` must be
/// contiguous, and readable up to a whole number of vectors.
#[inline(always)]
pub(super) unsafe fn multiply<V: Vector>(product: &Product<V::Lane>, next: Option<Mat<V::Lane>>) {
    let mut lookahead = next.map(|next| Lookahead::new(next, product.c.rows.div_ceil(TILE_ROWS)));
    // SAFETY: the caller's promises, and each panel has as many vectors as its columns need.
    unsafe {
        V::compiled(
            #[inline(always)]
            || {
                // A copy, so that no store forces its fields to be read again.
                let product = &Operands::of(product);
                let mut col = 0;
                while product.a.rows == 1 && col + ROW_VECTORS * V::LANES <= product.cols {
                    tile::<V, 1, ROW_VECTORS>(product, 0, col);
                    col += ROW_VECTORS * V::LANES;
                }
                while col + (TILE_VECTORS - 1) * V::LANES < product.cols {
                    panel::<V, TILE_VECTORS>(product, col, &mut lookahead);
                    col += TILE_VECTORS * V::LANES;
                }
                if TILE_VECTORS > 2 && col + V::LANES < product.cols {
                    panel::<V, 2>(product, col, &mut lookahead);
                    col += 2 * V::LANES;
                }
                if col < product.cols {
                    panel::<V, 1>(product, col, &mut lookahead);
                }
            },
        );
    }
}

/// A product as the tiles read it.
struct Operands<'a, T> {
    a: Mat<'a, T>,
    b: Mat<'a, T>,
    cols: usize,
    /// The first cell of the output and its row stride, and the same of what is added to the sums, if anything is.
    out: (*mut T, usize),
    addend: Option<(*const T, usize)>,
    prefetches_output: bool,
}

impl<'a, T: Lane> Operands<'a, T> {
    #[inline(always)]
    fn of(&Product { ref c, write, a, b }: &Product<'a, T>) -> Self {
        let addend = match write {
            Write::Overwrite => None,
            Write::Add => Some((c.ptr.cast_const(), c.row_stride)),
            Write::Bias(bias) => Some((bias.as_ptr(), 0)),
        };
        let prefetches_output = a.cols >= PREFETCH_DEPTH && c.rows * c.row_stride * size_of::<T>() > COMPACT_BYTES;
        Operands { a, b, cols: c.cols, out: (c.ptr, c.row_stride), addend, prefetches_output }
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
    product: &Operands<V::Lane>,
    col: usize,
    lookahead: &mut Option<Lookahead<V::Lane>>,
) {
    let mut row = 0;
    while row < product.a.rows {
        if let Some(lookahead) = lookahead {
            lookahead.advance::<V>();
        }
        // SAFETY: each arm takes no more rows than are left.
        row += unsafe {
            match product.a.rows - row {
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
    product: &Operands<V::Lane>,
    top: usize,
    first_col: usize,
) -> usize {
    let &Operands { a, b, cols, out: (out, out_stride), addend, prefetches_output } = product;
    let (out, width) = (out.wrapping_add(top * out_stride + first_col), VECTORS * V::LANES);
    // SAFETY: `a` is read at its cells, and `b` in the whole vectors that the caller vouches for. The output and the
    // addend have `cols` columns, and their last vector is masked unless it is whole.
    unsafe {
        let mut sums = [[V::splat(Lane::ZERO); VECTORS]; ROWS];
        if prefetches_output {
            for row in 0..ROWS {
                V::prefetch(out.add(row * out_stride));
                V::prefetch(out.wrapping_add(row * out_stride + width - 1));
            }
        }

        let mut lefts = [a.at(top, 0); ROWS];
        for row in 1..ROWS {
            // Knowing the rows to be evenly spaced, LLVM steps from each to the next, in a chain as slow as the products.
            lefts[row] = V::opaque(lefts[row - 1].add(a.row_stride));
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

        let last_len = cols - first_col - (VECTORS - 1) * V::LANES;
        let is_whole = |vector: usize| vector + 1 < VECTORS || last_len >= V::LANES;
        if let Some((addend, stride)) = addend {
            for vector in 0..VECTORS {
                let from = addend.add(top * stride + first_col + vector * V::LANES);
                for row in 0..ROWS {
                    let from = from.add(row * stride);
                    let term = if is_whole(vector) { V::load(from) } else { V::load_first(from, last_len) };
                    sums[row][vector] = sums[row][vector].add(term);
                }
            }
        }
        for vector in 0..VECTORS {
            for row in 0..ROWS {
                let (sum, to) = (sums[row][vector], out.add(row * out_stride + vector * V::LANES));
                if is_whole(vector) { sum.store(to) } else { sum.store_first(to, last_len) }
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
