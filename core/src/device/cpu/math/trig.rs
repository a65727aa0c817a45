//! Sine and cosine in `f32`, right for arguments of any size.
//!
//! The angle is measured in half turns, `x / pi`, in `f64`. Where `x` is large, the leading bits of `1 / pi` add only
//! whole turns, so each exponent has its own window on those bits (Payne and Hanek's reduction).

use super::format::Format;
use super::polynomial;

/// The first 192 bits of `1 / pi` after the binary point.
const INVERSE_PI: [u64; 3] = [0x517c_c1b7_2722_0a94, 0xfe13_abe8_fa9a_6ee0, 0x6db1_4acc_9e21_c820];

/// `sin(pi r) / r` in powers of `r^2`, for `|r| <= 1/2`.
const SINE: [f64; 5] =
    [3.141592640183555, -5.1677100902755075, 2.5500776586022162, -0.5982921522518363, 0.07765939378350704];

/// By exponent field, the leading bits of `1 / pi` that matter: few enough that a product with an `f32` is exact.
const HEADS: [f64; 256] = windows(0, 29);
/// The bits that follow those.
const TAILS: [f64; 256] = windows(29, 53);

const fn windows(skip: usize, len: usize) -> [f64; 256] {
    let mut table = [0.0; 256];
    let mut field: usize = 0;
    while field < 256 {
        // `x` is a multiple of 2^(field - 150), so the bits before this one give multiples of 2. Bit 0 is worth 1/2.
        let first = field.saturating_sub(151) + skip;
        let mut bit = first;
        while bit < first + len {
            if INVERSE_PI[bit / 64] << (bit % 64) >> 63 == 1 {
                table[field] += f64::from_bits((1022 - bit as u64) << 52);
            }
            bit += 1;
        }
        field += 1;
    }
    table
}

/// `sin(x + pi * phase)`.
#[inline(always)]
fn shifted_sin<const FMA: bool>(x: f32, phase: f64) -> f32 {
    let field = (x.to_bits() >> 23 & 0xff) as usize;
    let (head, tail) = (f64::from(x) * HEADS[field], f64::from(x) * TAILS[field]);
    let rounded = head + tail + phase + f64::ROUNDER;
    let r = head - (rounded - f64::ROUNDER - phase) + tail;
    let sine = r * polynomial::<_, FMA>(r * r, &SINE);
    // Each half turn flips the sign.
    f64::from_bits(sine.to_bits() ^ rounded.to_bits() << 63) as f32
}

#[inline(always)]
pub(super) fn sin<const FMA: bool>(x: f32) -> f32 {
    shifted_sin::<FMA>(x, 0.0)
}

#[inline(always)]
pub(super) fn cos<const FMA: bool>(x: f32) -> f32 {
    shifted_sin::<FMA>(x, 0.5)
}
