//! Products with few rows or few columns, as dot products along contiguous rows of `a` and columns of `b`.
//!
//! Nothing is packed and no lane is wasted on a narrow output, but each output costs a sum across lanes.

use super::super::math::Lane;
use super::vector::Vector;
use super::{Mat, Product, Write, write_zero_product};

/// How many rows of the longer operand are read side by side.
const GROUP: usize = 4;

/// Whether this kernel can compute the product, and sooner than the tiles.
#[inline(always)]
pub(super) fn suits<V: Vector>(Product { a, b, .. }: &Product<V::Lane>) -> bool {
    let (m, k, n) = (a.rows, a.cols, b.cols);
    // The shorter operand is read again for each group, so it has to stay in the cache.
    if a.col_stride != 1 || b.row_stride != 1 || m.min(n) > 16 {
        return false;
    }
    // Both costs are in vector multiply-adds. The tiles first transpose `b`, at about one per value.
    const SUM_COST: usize = 8;
    let dots = (m * n).saturating_mul(k.div_ceil(V::LANES) * 5 / 4 + SUM_COST);
    let tiles = (m * n.div_ceil(V::LANES) + n).saturating_mul(k);
    dots < tiles
}

/// # Safety
/// The CPU must have `V`'s instructions.
#[inline(always)]
pub(super) unsafe fn multiply<V: Vector>(product: &mut Product<V::Lane>) {
    let Product { ref mut c, write, a, b } = *product;
    assert!(a.col_stride == 1 && b.row_stride == 1);
    if let Write::Bias(_) = write {
        write_zero_product(c, write);
    }
    let add = !matches!(write, Write::Overwrite);
    let dots = if a.rows >= b.cols {
        Dots { long: a, short: b.transposed(), out: c.ptr, long_stride: c.row_stride, short_stride: 1, add }
    } else {
        Dots { long: b.transposed(), short: a, out: c.ptr, long_stride: 1, short_stride: c.row_stride, add }
    };
    // SAFETY: the caller vouches for the CPU. Either way round, the strides lead to the cells of `c`.
    unsafe {
        V::compiled(
            #[inline(always)]
            || dots.run::<V>(),
        );
    }
}

/// Row `i` of `long` times row `j` of `short` goes to `out + i * long_stride + j * short_stride`.
struct Dots<'a, T> {
    long: Mat<'a, T>,
    short: Mat<'a, T>,
    out: *mut T,
    long_stride: usize,
    short_stride: usize,
    add: bool,
}

#[expect(clippy::needless_range_loop, reason = "the indices also place the pointers")]
impl<T: Lane> Dots<'_, T> {
    /// # Safety
    /// The CPU must have `V`'s instructions. The rows must be contiguous and of one length, and each output writable.
    #[inline(always)]
    unsafe fn run<V: Vector<Lane = T>>(&self) {
        for group in 0..self.long.rows.div_ceil(GROUP) {
            // SAFETY: the caller's promises, and both calls name rows that exist.
            unsafe {
                for pair in 0..self.short.rows / 2 {
                    self.block::<V, 2>(group * GROUP, pair * 2);
                }
                if self.short.rows % 2 == 1 {
                    self.block::<V, 1>(group * GROUP, self.short.rows - 1);
                }
            }
        }
    }

    /// # Safety
    /// As for `run`. Row `first_long` must exist, and so must `SHORT` rows from `first_short` on.
    #[inline(always)]
    unsafe fn block<V: Vector<Lane = T>, const SHORT: usize>(&self, first_long: usize, first_short: usize) {
        let Self { long, short, .. } = self;
        // A group that runs past the end repeats the last row, and drops those results.
        let count = GROUP.min(long.rows - first_long);
        let longs: [_; GROUP] = std::array::from_fn(|i| long.at(first_long + i.min(count - 1), 0));
        let shorts: [_; SHORT] = std::array::from_fn(|j| short.at(first_short + j, 0));
        let (whole, rest) = (long.cols / V::LANES, long.cols % V::LANES);
        // SAFETY: every row exists, its last vector is masked, and only the outputs of real rows are written.
        unsafe {
            let mut sums = [[V::splat(T::ZERO); GROUP]; SHORT];
            for col in (0..whole).map(|vector| vector * V::LANES) {
                for i in 0..GROUP {
                    let value = V::load(longs[i].add(col));
                    for j in 0..SHORT {
                        sums[j][i] = value.mul_add(V::load(shorts[j].add(col)), sums[j][i]);
                    }
                }
            }
            if rest > 0 {
                let col = whole * V::LANES;
                for i in 0..GROUP {
                    let value = V::load_first(longs[i].add(col), rest);
                    for j in 0..SHORT {
                        sums[j][i] = value.mul_add(V::load_first(shorts[j].add(col), rest), sums[j][i]);
                    }
                }
            }
            for j in 0..SHORT {
                let totals = V::sums(sums[j]);
                for i in 0..GROUP {
                    if i < count {
                        let to =
                            self.out.add((first_long + i) * self.long_stride + (first_short + j) * self.short_stride);
                        *to = if self.add { *to + totals[i] } else { totals[i] };
                    }
                }
            }
        }
    }
}
