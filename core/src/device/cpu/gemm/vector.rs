//! The few vector operations that the kernels are written in.

use super::super::math::Lane;
use super::super::simd::BASELINE_FMA;

/// A register of `LANES` numbers.
///
/// # Safety
/// Every method needs a CPU that has the type's instructions, and pointers that are valid for the values it moves.
/// No alignment is needed beyond that of a lane.
pub trait Vector: Copy {
    type Lane: Lane;
    const LANES: usize;
    /// The side of the square that `transpose` moves.
    const SQUARE: usize;
    /// A product whose three sizes all reach this goes to matrixmultiply.
    const GENERAL_FROM: usize;

    /// Compiles `body`, an `#[inline(always)]` closure, as a function of its own with this type's instructions.
    unsafe fn compiled(body: impl FnOnce());

    unsafe fn splat(value: Self::Lane) -> Self;
    unsafe fn load(from: *const Self::Lane) -> Self;
    unsafe fn store(self, to: *mut Self::Lane);
    /// Reads `len <= LANES` values; the other lanes are zero.
    unsafe fn load_first(from: *const Self::Lane, len: usize) -> Self;
    /// Writes `len <= LANES` values.
    unsafe fn store_first(self, to: *mut Self::Lane, len: usize);
    unsafe fn add(self, other: Self) -> Self;
    /// `self * a + b`
    unsafe fn mul_add(self, a: Self, b: Self) -> Self;
    /// The sum of each vector's lanes.
    unsafe fn sums(vectors: [Self; 4]) -> [Self::Lane; 4];
    /// Copies a square with contiguous rows so that its rows become columns.
    unsafe fn transpose(from: *const Self::Lane, from_stride: usize, to: *mut Self::Lane, to_stride: usize);

    /// The same address, of which the optimiser knows nothing.
    #[inline(always)]
    fn opaque(address: *const Self::Lane) -> *const Self::Lane {
        address
    }

    /// Hints that the cache line of `address`, which need not be valid, is wanted soon.
    #[inline(always)]
    fn prefetch(_address: *const Self::Lane) {}
}

/// An array that LLVM maps to the baseline's registers. Tests also use it to stand in for wider ones.
#[derive(Clone, Copy)]
pub struct Portable<T, const N: usize>([T; N]);

impl<T: Lane, const N: usize> Vector for Portable<T, N> {
    type Lane = T;
    const LANES: usize = N;
    const SQUARE: usize = 4;
    // Low, because matrixmultiply has kernels written for AVX.
    const GENERAL_FROM: usize = 32;

    #[inline(never)]
    unsafe fn compiled(body: impl FnOnce()) {
        body();
    }

    #[inline(always)]
    unsafe fn splat(value: T) -> Self {
        Self([value; N])
    }

    #[inline(always)]
    unsafe fn load(from: *const T) -> Self {
        // SAFETY: the caller vouches for `N` values.
        Self(unsafe { from.cast::<[T; N]>().read() })
    }

    #[inline(always)]
    unsafe fn store(self, to: *mut T) {
        // SAFETY: the caller vouches for `N` values.
        unsafe { to.cast::<[T; N]>().write(self.0) }
    }

    #[inline]
    unsafe fn load_first(from: *const T, len: usize) -> Self {
        // SAFETY: the caller vouches for `len` values.
        Self(std::array::from_fn(|lane| if lane < len { unsafe { *from.add(lane) } } else { T::ZERO }))
    }

    #[inline]
    unsafe fn store_first(self, to: *mut T, len: usize) {
        // SAFETY: the caller vouches for `len` values, and `len <= N`.
        unsafe { to.copy_from_nonoverlapping(self.0.as_ptr(), len) }
    }

    #[inline]
    unsafe fn add(self, other: Self) -> Self {
        Self(std::array::from_fn(|lane| self.0[lane] + other.0[lane]))
    }

    #[inline]
    unsafe fn mul_add(self, a: Self, b: Self) -> Self {
        Self(std::array::from_fn(|lane| self.0[lane].mul_add::<BASELINE_FMA>(a.0[lane], b.0[lane])))
    }

    #[inline]
    unsafe fn sums(vectors: [Self; 4]) -> [T; 4] {
        vectors.map(|vector| vector.0.into_iter().fold(T::ZERO, |sum, lane| sum + lane))
    }

    #[inline]
    unsafe fn transpose(from: *const T, from_stride: usize, to: *mut T, to_stride: usize) {
        // SAFETY: the caller vouches for both squares.
        unsafe {
            let rows: [[T; 4]; 4] = std::array::from_fn(|row| from.add(row * from_stride).cast::<[T; 4]>().read());
            for col in 0..4 {
                to.add(col * to_stride).cast::<[T; 4]>().write(rows.map(|row| row[col]));
            }
        }
    }
}
