//! The instructions of WebAssembly's `simd128`, which has no fused multiply-add.

use super::Packed;
use std::arch::wasm32::*;

/// In Chromium the tiles were 1.3 times as fast as matrixmultiply on sizes from 128 to 784. Larger ones are not timed.
pub(super) const GENERAL_FROM: usize = 4096;

macro_rules! packed {
    ([$lane:ty; $lanes:literal], $splat:ident, $add:ident, $mul:ident, $low:expr, $high:expr) => {
        impl Packed<$lanes> for $lane {
            type Register = v128;

            #[inline(always)]
            fn splat(value: $lane) -> v128 {
                $splat(value)
            }

            #[inline(always)]
            fn plus(a: v128, b: v128) -> v128 {
                $add(a, b)
            }

            #[inline(always)]
            fn accumulate(sum: v128, a: v128, b: v128) -> v128 {
                $add(sum, $mul(a, b))
            }

            #[inline(always)]
            fn zip(a: v128, b: v128) -> [v128; 2] {
                [$low(a, b), $high(a, b)]
            }
        }
    };
}

packed!([f32; 4], f32x4_splat, f32x4_add, f32x4_mul, i32x4_shuffle::<0, 4, 1, 5>, i32x4_shuffle::<2, 6, 3, 7>);
packed!([f64; 2], f64x2_splat, f64x2_add, f64x2_mul, i64x2_shuffle::<0, 2>, i64x2_shuffle::<1, 3>);
