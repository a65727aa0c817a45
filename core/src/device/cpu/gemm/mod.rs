//! Matrix products.
//!
//! matrixmultiply is the general routine. It allocates and packs both operands on every call, which only a product
//! that is large in all three sizes repays, so the others go to the kernels here: dot products if the output is
//! narrow, and register tiles otherwise. `Vector::GENERAL_FROM` draws the line for each instruction set.

mod dots;
mod general;
pub(super) mod indirect;
pub(super) mod overlay;
mod pack;
#[cfg(any(all(target_arch = "aarch64", target_feature = "neon"), target_feature = "simd128"))]
mod simd128;
mod split;
#[cfg(test)]
mod tests;
mod tile;
mod tiled;
mod vector;
mod view;
#[cfg(target_arch = "x86_64")]
mod x86;

use super::math::Lane;
use pack::pack_tightly;
#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::{__m256, __m256d, __m512, __m512d};
use std::ops::Range;
use vector::Vector;
pub(crate) use view::{Mat, MatMut};

#[cfg(any(all(target_arch = "aarch64", target_feature = "neon"), target_feature = "simd128"))]
use simd128::Simd128 as Guaranteed;
#[cfg(not(any(all(target_arch = "aarch64", target_feature = "neon"), target_feature = "simd128")))]
use vector::Portable as Guaranteed;

/// A number that matrices can be made of: `f32` or `f64`.
pub trait Gemm: Lane + general::General {
    type Baseline: Vector<Lane = Self>;
    #[cfg(target_arch = "x86_64")]
    type Avx2: Vector<Lane = Self>;
    #[cfg(target_arch = "x86_64")]
    type Avx512: Vector<Lane = Self>;
}

impl Gemm for f32 {
    type Baseline = Guaranteed<f32, 4>;
    #[cfg(target_arch = "x86_64")]
    type Avx2 = __m256;
    #[cfg(target_arch = "x86_64")]
    type Avx512 = __m512;
}

impl Gemm for f64 {
    type Baseline = Guaranteed<f64, 2>;
    #[cfg(target_arch = "x86_64")]
    type Avx2 = __m256d;
    #[cfg(target_arch = "x86_64")]
    type Avx512 = __m512d;
}

/// Calls a function with the vector type of this thread's path.
macro_rules! with_vector {
    ($lane:ty, $function:ident($($argument:expr),*)) => {
        match $crate::device::cpu::simd::path() {
            $crate::device::cpu::simd::Path::Baseline => $function::<<$lane>::Baseline>($($argument),*),
            #[cfg(target_arch = "x86_64")]
            $crate::device::cpu::simd::Path::Avx2 => $function::<<$lane>::Avx2>($($argument),*),
            #[cfg(target_arch = "x86_64")]
            $crate::device::cpu::simd::Path::Avx512 => $function::<<$lane>::Avx512>($($argument),*),
        }
    };
}
use with_vector;

/// What a product does with the values that its output already holds.
#[derive(Clone, Copy)]
pub(crate) enum Write<'a, T> {
    /// `c = a * b`. The old values are never read.
    Overwrite,
    /// `c += a * b`.
    Add,
    /// `c = a * b + bias`, with one entry per column. The old values are never read.
    Bias(&'a [T]),
}

impl<T> Write<'_, T> {
    #[inline(always)]
    fn columns(self, cols: Range<usize>) -> Self {
        match self {
            Write::Bias(bias) => Write::Bias(&bias[cols]),
            other => other,
        }
    }
}

/// Writes `a * b` to `c`, across the thread pool if it is large. Panics if the sizes disagree.
#[inline]
#[track_caller]
pub(crate) fn gemm<T: Gemm>(c: MatMut<T>, write: Write<T>, a: Mat<T>, b: Mat<T>) {
    checked(Product { c, write, a, b }, |product| split::run(product, serial));
}

/// [`gemm`] for a kernel that has split its work across the pool already.
#[inline]
#[track_caller]
pub(crate) fn gemm_on_this_thread<T: Gemm>(c: MatMut<T>, write: Write<T>, a: Mat<T>, b: Mat<T>) {
    checked(Product { c, write, a, b }, serial);
}

/// A row-major copy of `from` in `to`, for an operand that several products read.
pub(crate) fn gathered<'a, T: Gemm>(from: Mat<T>, to: &'a mut [T]) -> Mat<'a, T> {
    // SAFETY: the CPU has the instructions of the vector that `with_vector` chooses.
    unsafe { with_vector!(T, pack_tightly(&from, to)) }
}

/// Checks the sizes, and hands `multiply` a product that has no size of zero.
#[inline(always)]
#[track_caller]
fn checked<T: Gemm>(mut product: Product<T>, multiply: impl FnOnce(&mut Product<T>)) {
    let Product { ref mut c, write, a, b } = product;
    assert!(
        (a.rows, a.cols, b.cols) == (c.rows, b.rows, c.cols),
        "cannot multiply {:?} by {:?} into {:?}",
        [a.rows, a.cols],
        [b.rows, b.cols],
        [c.rows, c.cols]
    );
    if let Write::Bias(bias) = write {
        assert!(bias.len() == c.cols, "a bias of {} values does not match {} columns", bias.len(), c.cols);
    }
    if c.rows == 0 || c.cols == 0 {
        return;
    }
    if a.cols == 0 {
        return write_zero_product(c, write);
    }
    multiply(&mut product);
}

/// The operands of a product. Their sizes agree, and none is zero.
struct Product<'a, T> {
    c: MatMut<'a, T>,
    write: Write<'a, T>,
    a: Mat<'a, T>,
    b: Mat<'a, T>,
}

fn serial<T: Gemm>(product: &mut Product<T>) {
    // SAFETY: the CPU has the instructions of the vector that `with_vector` chooses.
    unsafe { with_vector!(T, choose_kernel(product)) }
}

/// # Safety
/// The CPU must have `V`'s instructions.
#[inline(never)]
unsafe fn choose_kernel<V: Vector<Lane: Gemm>>(product: &mut Product<V::Lane>) {
    if product.c.rows.min(product.c.cols).min(product.a.cols) >= V::GENERAL_FROM {
        return general::multiply(product);
    }
    if dots::suits::<V>(product) {
        // SAFETY: the caller vouches for the CPU.
        return unsafe { dots::multiply::<V>(product) };
    }
    // The tiles run their vectors along the rows of the output, so a single column is better computed as a row.
    if product.a.row_stride == 1 && product.c.cols == 1 && product.c.row_stride == 1 {
        if let Write::Bias(_) = product.write {
            write_zero_product(&mut product.c, product.write);
            product.write = Write::Add;
        }
        product.c.turn_into_row();
        (product.a, product.b) = (product.b.transposed(), product.a.transposed());
    }
    // SAFETY: the caller vouches for the CPU.
    unsafe { tiled::multiply::<V>(product) }
}

fn write_zero_product<T: Lane>(c: &mut MatMut<T>, write: Write<T>) {
    for row in 0..c.rows {
        match write {
            Write::Overwrite => c.row(row).fill(T::ZERO),
            Write::Add => {}
            Write::Bias(bias) => c.row(row).copy_from_slice(bias),
        }
    }
}
