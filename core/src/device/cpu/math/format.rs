//! What differs between `f32` and `f64`: constants, and tricks on the bits.

use super::Lane;

pub(super) trait Format: Lane {
    const HALF: Self;
    const NAN: Self;
    const LOG2_E: Self;
    /// Adding this rounds a small number to an integer, which then fills the low bits of the sum.
    const ROUNDER: Self;
    /// Below this, `x + x * x` rounds to `x`.
    const NEGLIGIBLE: Self;
    /// `ln 2` in two parts. The first is short enough that its product with any exponent is exact.
    const LN_2: (Self, Self);
    /// `e^x` rounds to zero below the first and to infinity above the second.
    const EXP_RANGE: (Self, Self);
    /// `(e^r - 1 - r) / r^2` for `|r| <= ln(2) / 2`.
    const EXP_TAIL: &[Self];
    /// `(ln((1 + s) / (1 - s)) - 2s) / s^3` in powers of `s^2`, for `|s| <= 3 - 2 sqrt(2)`.
    const LN_TAIL: &[Self];

    fn with_sign_of(self, other: Self) -> Self;

    /// `2^(n - 1)`, given `n + ROUNDER`. It must be a normal number.
    fn half_power_of_two(rounded: Self) -> Self;

    /// Two normal numbers whose product is `2^n`, given `n + ROUNDER`.
    fn power_of_two_in_halves(rounded: Self) -> (Self, Self);

    /// `(m, n)` with `self = m * 2^n` and `sqrt(1/2) <= m < sqrt(2)`, for a finite positive `self`.
    fn mantissa_and_exponent(self) -> (Self, Self);
}

macro_rules! shared_items {
    ($float:ident, $bits:ident) => {
        const HALF: Self = 0.5;
        const NAN: Self = $float::NAN;
        const LOG2_E: Self = std::$float::consts::LOG2_E;
        const ROUNDER: Self = 1.5 / $float::EPSILON;
        const NEGLIGIBLE: Self = $float::EPSILON / 4.0;

        #[inline(always)]
        fn with_sign_of(self, other: Self) -> Self {
            self.copysign(other)
        }

        #[inline(always)]
        fn half_power_of_two(rounded: Self) -> Self {
            let shifted = rounded.to_bits() << ($float::MANTISSA_DIGITS - 1);
            Self::from_bits(shifted.wrapping_add(Self::HALF.to_bits()))
        }

        #[inline(always)]
        fn power_of_two_in_halves(rounded: Self) -> (Self, Self) {
            const SHIFT: u32 = $float::MANTISSA_DIGITS - 1;
            const BIAS: $bits = $float::MAX_EXP as $bits - 1;
            let both = rounded.to_bits().wrapping_add(2 * BIAS);
            let first = both >> 1;
            (Self::from_bits(first << SHIFT), Self::from_bits((both - first) << SHIFT))
        }

        #[inline(always)]
        fn mantissa_and_exponent(self) -> (Self, Self) {
            const SHIFT: u32 = $float::MANTISSA_DIGITS - 1;
            const BIAS: $float = ($float::MAX_EXP - 1) as $float;
            const LOWEST: $bits = std::$float::consts::FRAC_1_SQRT_2.to_bits();
            let subnormal = self < $float::MIN_POSITIVE;
            let normal = self * if subnormal { 1.0 / $float::EPSILON } else { 1.0 };
            let offset = if subnormal { Self::ROUNDER + BIAS + SHIFT as $float } else { Self::ROUNDER + BIAS };
            // The sum carries into the exponent just when the mantissa reaches sqrt(2).
            let bits = normal.to_bits().wrapping_add(Self::ONE.to_bits() - LOWEST);
            let mantissa = Self::from_bits((bits & ((1 << SHIFT) - 1)) + LOWEST);
            (mantissa, Self::from_bits(bits >> SHIFT | Self::ROUNDER.to_bits()) - offset)
        }
    };
}

impl Format for f32 {
    const LN_2: (Self, Self) = (2839.0 / 4096.0, 3.1946183e-5);
    const EXP_RANGE: (Self, Self) = (-104.0, 88.75);
    const EXP_TAIL: &[Self] = &[0.49999997, 0.16666543, 0.0416672, 0.00836656, 0.0013882475];
    const LN_TAIL: &[Self] = &[0.66666776, 0.39977536, 0.2987191];

    shared_items!(f32, u32);
}

impl Format for f64 {
    const LN_2: (Self, Self) = (0.6931471803691238, 1.9082149292705877e-10);
    const EXP_RANGE: (Self, Self) = (-745.2, 709.8);
    const EXP_TAIL: &[Self] = &[
        0.5000000000000006,
        0.1666666666666659,
        0.04166666666657597,
        0.008333333333387677,
        0.0013888888931799502,
        0.00019841269723341358,
        2.4801505002196983e-5,
        2.7557403414658616e-6,
        2.7626144208275814e-7,
        2.505516583628435e-8,
    ];
    const LN_TAIL: &[Self] = &[
        0.6666666666666734,
        0.39999999999414215,
        0.2857142874249286,
        0.22222198562001566,
        0.1818356492975348,
        0.1531403450491765,
        0.14796116422110894,
    ];

    shared_items!(f64, u64);
}
