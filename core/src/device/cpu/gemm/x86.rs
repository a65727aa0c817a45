//! [`Vector`] for AVX2 and AVX-512.
//!
//! The AVX-512 types differ from the AVX2 ones only in single instructions; they borrow the shuffles. `cargo test`
//! covers them only on a CPU that has AVX-512.

use super::vector::Vector;
use std::arch::x86_64::*;

/// The tiles were faster than matrixmultiply at every size that was measured, up to 2048 cubed.
const AVX2_GENERAL_FROM: usize = 4096;
/// An estimate: the tiles have not been timed with AVX-512.
const AVX512_GENERAL_FROM: usize = 512;

macro_rules! vector {
    (
        $vector:ty = [$lane:ty; $lanes:literal], features = $features:literal, square = $square:literal,
        general_from = $general_from:expr,
        $splat:ident, $load:ident, $store:ident, $add:ident, $mul_add:ident,
        load_first = $load_first:ident, store_first = $store_first:ident, mask = $mask:ident,
        sums = $sums:ident, transpose = $transpose:ident
    ) => {
        impl Vector for $vector {
            type Lane = $lane;
            const LANES: usize = $lanes;
            const SQUARE: usize = $square;
            const GENERAL_FROM: usize = $general_from;

            #[inline(never)]
            #[target_feature(enable = $features)]
            unsafe fn compiled(body: impl FnOnce()) {
                body();
            }

            forward! {
                fn splat(value: $lane) -> Self = $splat(value);
                fn load(from: *const $lane) -> Self = $load(from);
                fn store(self: Self, to: *mut $lane) -> () = $store(to, self);
                fn load_first(from: *const $lane, len: usize) -> Self = $load_first(from, $mask(len));
                fn store_first(self: Self, to: *mut $lane, len: usize) -> () = $store_first(to, len, self);
                fn add(self: Self, other: Self) -> Self = $add(self, other);
                fn mul_add(self: Self, a: Self, b: Self) -> Self = $mul_add(self, a, b);
                fn sums(vectors: [Self; 4]) -> [$lane; 4] = $sums(vectors);
                fn transpose(from: *const $lane, from_stride: usize, to: *mut $lane, to_stride: usize) -> () =
                    $transpose(from, from_stride, to, to_stride);
            }

            #[inline(always)]
            #[expect(clippy::pointers_in_nomem_asm_block, reason = "nothing reads through it")]
            fn opaque(mut address: *const $lane) -> *const $lane {
                // SAFETY: it is no instruction at all. `black_box` would cost a store and a load.
                unsafe { std::arch::asm!("/* {} */", inout(reg) address, options(pure, nomem, nostack, preserves_flags)) };
                address
            }

            #[inline(always)]
            fn prefetch(address: *const $lane) {
                // SAFETY: every x86-64 CPU has the instruction, and it never faults.
                unsafe { _mm_prefetch::<_MM_HINT_T1>(address.cast()) }
            }
        }
    };
}

/// Defines functions that are one expression of intrinsics, under the safety contract of [`Vector`].
macro_rules! forward {
    ($(fn $name:ident($($argument:ident: $type:ty),*) -> $output:ty = $body:expr;)*) => {$(
        #[inline(always)]
        unsafe fn $name($($argument: $type),*) -> $output {
            // SAFETY: the caller vouches for the CPU and the pointers. Lanes that a mask leaves out are not touched.
            unsafe { $body }
        }
    )*};
}

vector! {
    __m256 = [f32; 8], features = "avx2,fma", square = 8, general_from = AVX2_GENERAL_FROM,
    _mm256_set1_ps, _mm256_loadu_ps, _mm256_storeu_ps, _mm256_add_ps, _mm256_fmadd_ps,
    load_first = _mm256_maskload_ps, store_first = store_first_f32x8, mask = mask_f32x8,
    sums = sums_f32x8, transpose = transpose_f32
}

vector! {
    __m256d = [f64; 4], features = "avx2,fma", square = 4, general_from = AVX2_GENERAL_FROM,
    _mm256_set1_pd, _mm256_loadu_pd, _mm256_storeu_pd, _mm256_add_pd, _mm256_fmadd_pd,
    load_first = _mm256_maskload_pd, store_first = store_first_f64x4, mask = mask_f64x4,
    sums = sums_f64x4, transpose = transpose_f64
}

vector! {
    __m512 = [f32; 16], features = "avx2,fma,avx512f,avx512dq,avx512vl", square = 8,
    general_from = AVX512_GENERAL_FROM,
    _mm512_set1_ps, _mm512_loadu_ps, _mm512_storeu_ps, _mm512_add_ps, _mm512_fmadd_ps,
    load_first = masked_load_f32x16, store_first = store_first_f32x16, mask = mask_f32x16,
    sums = sums_f32x16, transpose = transpose_f32
}

vector! {
    __m512d = [f64; 8], features = "avx2,fma,avx512f,avx512dq,avx512vl", square = 4,
    general_from = AVX512_GENERAL_FROM,
    _mm512_set1_pd, _mm512_loadu_pd, _mm512_storeu_pd, _mm512_add_pd, _mm512_fmadd_pd,
    load_first = masked_load_f64x8, store_first = store_first_f64x8, mask = mask_f64x8,
    sums = sums_f64x8, transpose = transpose_f64
}

forward! {
    fn mask_f32x8(len: usize) -> __m256i =
        _mm256_cmpgt_epi32(_mm256_set1_epi32(len as i32), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
    fn mask_f64x4(len: usize) -> __m256i =
        _mm256_cmpgt_epi64(_mm256_set1_epi64x(len as i64), _mm256_setr_epi64x(0, 1, 2, 3));

    fn masked_load_f32x16(from: *const f32, mask: __mmask16) -> __m512 = _mm512_maskz_loadu_ps(mask, from);
    fn masked_load_f64x8(from: *const f64, mask: __mmask8) -> __m512d = _mm512_maskz_loadu_pd(mask, from);

    fn store_first_f32x8(to: *mut f32, len: usize, v: __m256) -> () = store_words(to.cast(), len, v);
    fn store_first_f64x4(to: *mut f64, len: usize, v: __m256d) -> () = store_words(to.cast(), 2 * len, _mm256_castpd_ps(v));
    fn store_first_f32x16(to: *mut f32, len: usize, v: __m512) -> () = _mm512_mask_storeu_ps(to, mask_f32x16(len), v);
    fn store_first_f64x8(to: *mut f64, len: usize, v: __m512d) -> () = _mm512_mask_storeu_pd(to, mask_f64x8(len), v);

    // On AMD's CPUs, AVX2's masked store is several times slower than these pieces.
    fn store_words(to: *mut f32, len: usize, v: __m256) -> () = {
        let (mut to, mut half) = (to, _mm256_castps256_ps128(v));
        if len >= 4 {
            _mm_storeu_ps(to, half);
            (to, half) = (to.add(4), _mm256_extractf128_ps::<1>(v));
        }
        if len == 8 {
            _mm_storeu_ps(to, half);
        }
        if len & 2 != 0 {
            _mm_storeu_si64(to.cast(), _mm_castps_si128(half));
            (to, half) = (to.add(2), _mm_movehl_ps(half, half));
        }
        if len & 1 != 0 {
            _mm_store_ss(to, half);
        }
    };

    fn sums_f32x8(v: [__m256; 4]) -> [f32; 4] = {
        let halves = _mm256_hadd_ps(_mm256_hadd_ps(v[0], v[1]), _mm256_hadd_ps(v[2], v[3]));
        bytemuck::cast(_mm_add_ps(_mm256_castps256_ps128(halves), _mm256_extractf128_ps::<1>(halves)))
    };
    fn sums_f64x4(v: [__m256d; 4]) -> [f64; 4] = {
        let (first, second) = (_mm256_hadd_pd(v[0], v[1]), _mm256_hadd_pd(v[2], v[3]));
        let low = _mm256_permute2f128_pd::<0x20>(first, second);
        bytemuck::cast(_mm256_add_pd(low, _mm256_permute2f128_pd::<0x31>(first, second)))
    };

    fn fold_f32x16(v: __m512) -> __m256 = _mm256_add_ps(_mm512_castps512_ps256(v), _mm512_extractf32x8_ps::<1>(v));
    fn fold_f64x8(v: __m512d) -> __m256d = _mm256_add_pd(_mm512_castpd512_pd256(v), _mm512_extractf64x4_pd::<1>(v));
    fn sums_f32x16(v: [__m512; 4]) -> [f32; 4] =
        sums_f32x8([fold_f32x16(v[0]), fold_f32x16(v[1]), fold_f32x16(v[2]), fold_f32x16(v[3])]);
    fn sums_f64x8(v: [__m512d; 4]) -> [f64; 4] =
        sums_f64x4([fold_f64x8(v[0]), fold_f64x8(v[1]), fold_f64x8(v[2]), fold_f64x8(v[3])]);

    // Loading two rows into the halves of one register leaves only shuffles within a half, which are the cheap ones.
    fn transpose_f32(from: *const f32, from_stride: usize, to: *mut f32, to_stride: usize) -> () = {
        for col in [0, 4] {
            let mut rows = [_mm256_setzero_ps(); 4];
            for (row, pair) in rows.iter_mut().enumerate() {
                *pair = _mm256_loadu2_m128(from.add((row + 4) * from_stride + col), from.add(row * from_stride + col));
            }
            let low = [_mm256_unpacklo_ps(rows[0], rows[1]), _mm256_unpacklo_ps(rows[2], rows[3])];
            let high = [_mm256_unpackhi_ps(rows[0], rows[1]), _mm256_unpackhi_ps(rows[2], rows[3])];
            _mm256_storeu_ps(to.add(col * to_stride), _mm256_shuffle_ps::<0x44>(low[0], low[1]));
            _mm256_storeu_ps(to.add((col + 1) * to_stride), _mm256_shuffle_ps::<0xee>(low[0], low[1]));
            _mm256_storeu_ps(to.add((col + 2) * to_stride), _mm256_shuffle_ps::<0x44>(high[0], high[1]));
            _mm256_storeu_ps(to.add((col + 3) * to_stride), _mm256_shuffle_ps::<0xee>(high[0], high[1]));
        }
    };
    fn transpose_f64(from: *const f64, from_stride: usize, to: *mut f64, to_stride: usize) -> () = {
        for col in [0, 2] {
            let even = _mm256_loadu2_m128d(from.add(2 * from_stride + col), from.add(col));
            let odd = _mm256_loadu2_m128d(from.add(3 * from_stride + col), from.add(from_stride + col));
            _mm256_storeu_pd(to.add(col * to_stride), _mm256_unpacklo_pd(even, odd));
            _mm256_storeu_pd(to.add((col + 1) * to_stride), _mm256_unpackhi_pd(even, odd));
        }
    };
}

#[inline(always)]
fn mask_f32x16(len: usize) -> __mmask16 {
    ((1u32 << len) - 1) as __mmask16
}

#[inline(always)]
fn mask_f64x8(len: usize) -> __mmask8 {
    ((1u32 << len) - 1) as __mmask8
}
