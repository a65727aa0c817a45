//! The instructions of NEON. They have run under qemu only, so nothing here is tuned by measurement.

use super::Packed;
use std::arch::aarch64::*;

/// An estimate: the tiles have not been timed against matrixmultiply on Arm.
pub(super) const GENERAL_FROM: usize = 512;

macro_rules! packed {
    ($register:ty = [$lane:ty; $lanes:literal], $splat:ident, $add:ident, $fma:ident, $zip1:ident, $zip2:ident) => {
        impl Packed<$lanes> for $lane {
            type Register = $register;

            #[inline(always)]
            fn splat(value: $lane) -> $register {
                // SAFETY: this module is built only for targets that have NEON.
                unsafe { $splat(value) }
            }

            #[inline(always)]
            fn plus(a: $register, b: $register) -> $register {
                // SAFETY: as above.
                unsafe { $add(a, b) }
            }

            #[inline(always)]
            fn accumulate(sum: $register, a: $register, b: $register) -> $register {
                #[cfg(test)]
                tests::PRODUCTS.set(tests::PRODUCTS.get() + $lanes);
                // SAFETY: as above.
                unsafe { $fma(sum, a, b) }
            }

            #[inline(always)]
            fn zip(a: $register, b: $register) -> [$register; 2] {
                // SAFETY: as above.
                unsafe { [$zip1(a, b), $zip2(a, b)] }
            }
        }
    };
}

packed!(float32x4_t = [f32; 4], vdupq_n_f32, vaddq_f32, vfmaq_f32, vzip1q_f32, vzip2q_f32);
packed!(float64x2_t = [f64; 2], vdupq_n_f64, vaddq_f64, vfmaq_f64, vzip1q_f64, vzip2q_f64);

#[inline(always)]
pub(super) fn prefetch(address: *const u8) {
    // SAFETY: every aarch64 CPU has the instruction, and it never faults. Its intrinsic is not stable.
    unsafe { std::arch::asm!("prfm pldl2keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags)) }
}

#[cfg(test)]
mod tests {
    use crate::prelude::*;
    use std::cell::Cell;

    thread_local! {
        /// The multiplications that NEON's instructions have made on this thread.
        pub(super) static PRODUCTS: Cell<usize> = const { Cell::new(0) };
    }

    fn products_of<R>(op: impl FnOnce() -> R) -> usize {
        PRODUCTS.set(0);
        op();
        PRODUCTS.get()
    }

    /// The sizes are too small for the pool, so this thread does all of the work.
    fn check<E: Float>() {
        let (left, right) = (Tensor::<shape![12, 40], E>::ones(), Tensor::<shape![40, 32], E>::ones());
        assert_eq!(products_of(|| left.matmul(&right)), 12 * 40 * 32, "tiles");
        assert_eq!(products_of(|| left.matmul(&Tensor::<shape![40, 1], E>::ones())), 12 * 40, "dot products");

        let (image, weight) = (Tensor::<shape![1, 2, 8, 8], E>::ones(), Tensor::<shape![6, 2, 3, 3], E>::ones());
        let products = products_of(|| image.conv2d(&weight, None, shape::Window::<3, 1, 0>));
        assert!(products >= 6 * 36 * 18, "a convolution made only {products}");
    }

    #[test]
    fn neon_makes_every_multiplication_of_a_product_and_a_convolution() {
        check::<f32>();
        check::<f64>();
    }
}
