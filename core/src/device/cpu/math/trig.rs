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

/// From this exponent field up, every `f32` is an even integer, and each further step makes one more bit idle.
const EVEN: u32 = 151;
/// So few bits that their product with an `f32` is exact in `f64`.
const HEAD_BITS: u32 = 29;

/// `x / pi` less some even integer, as an exact head and a small tail.
#[inline(always)]
fn half_turns(x: f32) -> (f64, f64) {
    let idle = (x.to_bits() >> 23 & 0xff).saturating_sub(EVEN);
    // The scaling would turn infinity and NaN into numbers; the product with zero brings NaN back.
    let scaled = f64::from(f32::from_bits(x.to_bits() - (idle << 23)) + x * 0.0);

    // Shifts vectorise, where a look-up in a table would not.
    let [first, second, third] = INVERSE_PI;
    let (first, second, third) = if idle < 64 { (first, second, third) } else { (second, third, 0) };
    let shift = u64::from(idle % 64);
    let high = first << shift | second >> 1 >> (63 - shift);
    let low = second << shift | third >> 1 >> (63 - shift);

    let head = fraction(high & !(u64::MAX >> HEAD_BITS));
    let tail = fraction(high << HEAD_BITS | low >> (64 - HEAD_BITS)) / f64::from(1 << HEAD_BITS);
    (scaled * head, scaled * tail)
}

/// The number whose first 52 bits after the binary point are the leading ones of `bits`.
#[inline(always)]
fn fraction(bits: u64) -> f64 {
    f64::from_bits(1f64.to_bits() | bits >> 12) - 1.0
}

/// `sin(x + pi * phase)`.
#[inline(always)]
fn shifted_sin<const FMA: bool>(x: f32, phase: f64) -> f32 {
    let (head, tail) = half_turns(x);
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
