//! [`Vector`] for NEON and for WebAssembly's SIMD. Both have registers of 128 bits and no masks, and the build's target
//! guarantees them, so they serve as the baseline.

#[cfg(target_arch = "aarch64")]
mod neon;
#[cfg(target_arch = "wasm32")]
mod wasm;

use super::super::math::Lane;
use super::vector::{Portable, Vector};
#[cfg(target_arch = "aarch64")]
use neon as instructions;
#[cfg(target_arch = "wasm32")]
use wasm as instructions;

/// A number of which `N` fill a register, with the instructions for it.
pub trait Packed<const N: usize>: Lane {
    type Register: Copy;

    fn splat(value: Self) -> Self::Register;
    fn plus(a: Self::Register, b: Self::Register) -> Self::Register;
    /// `sum + a * b`
    fn accumulate(sum: Self::Register, a: Self::Register, b: Self::Register) -> Self::Register;
    /// The lanes of `a` and `b` by turns.
    fn zip(a: Self::Register, b: Self::Register) -> [Self::Register; 2];
}

#[derive(Clone, Copy)]
pub struct Simd128<T: Packed<N>, const N: usize>(T::Register);

impl<T: Packed<N>, const N: usize> Simd128<T, N> {
    /// Turns `N` rows into `N` columns. Each round of zips rotates the bits of a cell's index by one.
    #[inline(always)]
    fn transposed(mut rows: [Self; N]) -> [Self; N] {
        for _ in 0..N.ilog2() {
            let before = rows;
            for pair in 0..N / 2 {
                let [low, high] = T::zip(before[pair].0, before[pair + N / 2].0);
                (rows[2 * pair], rows[2 * pair + 1]) = (Self(low), Self(high));
            }
        }
        rows
    }
}

impl<T: Packed<N>, const N: usize> Vector for Simd128<T, N> {
    type Lane = T;
    const LANES: usize = {
        assert!(size_of::<T::Register>() == size_of::<[T; N]>());
        N
    };
    const SQUARE: usize = N;
    const GENERAL_FROM: usize = instructions::GENERAL_FROM;

    #[inline(never)]
    unsafe fn compiled(body: impl FnOnce()) {
        body();
    }

    #[inline(always)]
    unsafe fn splat(value: T) -> Self {
        Self(T::splat(value))
    }

    #[inline(always)]
    unsafe fn load(from: *const T) -> Self {
        // SAFETY: the caller vouches for `N` values, which is the size of a register.
        Self(unsafe { from.cast::<T::Register>().read_unaligned() })
    }

    #[inline(always)]
    unsafe fn store(self, to: *mut T) {
        // SAFETY: as for `load`.
        unsafe { to.cast::<T::Register>().write_unaligned(self.0) }
    }

    #[inline(always)]
    unsafe fn load_first(from: *const T, len: usize) -> Self {
        let mut lanes = [T::ZERO; N];
        // SAFETY: the caller vouches for `len` values, and `lanes` holds a whole vector.
        unsafe {
            Portable::<T, N>::load_first(from, len).store(lanes.as_mut_ptr());
            Self::load(lanes.as_ptr())
        }
    }

    #[inline(always)]
    unsafe fn store_first(self, to: *mut T, len: usize) {
        let mut lanes = [T::ZERO; N];
        // SAFETY: `lanes` holds a whole vector, and the caller vouches for `len` values.
        unsafe {
            self.store(lanes.as_mut_ptr());
            // A test for each lane, because a copy of `len` values would be a call to `memcpy`.
            for (lane, value) in lanes.into_iter().enumerate() {
                if lane < len {
                    *to.add(lane) = value;
                }
            }
        }
    }

    #[inline(always)]
    unsafe fn add(self, other: Self) -> Self {
        Self(T::plus(self.0, other.0))
    }

    #[inline(always)]
    unsafe fn mul_add(self, a: Self, b: Self) -> Self {
        Self(T::accumulate(b.0, self.0, a.0))
    }

    #[inline(always)]
    unsafe fn sums(vectors: [Self; 4]) -> [T; 4] {
        let mut sums = [T::ZERO; 4];
        for (&square, sums) in vectors.as_chunks::<N>().0.iter().zip(sums.as_chunks_mut::<N>().0) {
            let columns = Self::transposed(square);
            let total = columns[1..].iter().fold(columns[0].0, |total, column| T::plus(total, column.0));
            // SAFETY: the chunk holds a whole vector.
            unsafe { Self(total).store(sums.as_mut_ptr()) };
        }
        sums
    }

    #[inline(always)]
    unsafe fn transpose(from: *const T, from_stride: usize, to: *mut T, to_stride: usize) {
        // SAFETY: the caller vouches for both squares.
        unsafe {
            let rows = std::array::from_fn(|row| Self::load(from.add(row * from_stride)));
            for (col, column) in Self::transposed(rows).into_iter().enumerate() {
                column.store(to.add(col * to_stride));
            }
        }
    }

    #[cfg(target_arch = "aarch64")]
    #[inline(always)]
    fn prefetch(address: *const T) {
        neon::prefetch(address.cast());
    }
}
