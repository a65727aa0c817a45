// What kernels need of either float.
//
// A shader compiler may assume that no number is NaN or infinite, and may reorder sums: wgpu leaves Metal's fast math
// on. So special values are told by their bits, and those pass through a zero that the compiler cannot see.

fn bits(x: T) -> Bits { return bitcast<Bits>(x) ^ Bits(p.grid.zero); }
fn float(own: Bits) -> T { return bitcast<T>(own ^ Bits(p.grid.zero)); }
fn size_bits(x: T) -> Bits { return bits(x) & ~SIGN; }
// The same number, which is rounded here and is no part of a larger sum.
fn rounded(x: T) -> T { return bitcast<T>(bits(x)); }

fn highest() -> T { return float(INFINITE); }
fn lowest() -> T { return float(INFINITE | SIGN); }
fn not_a_number() -> T { return float(~SIGN); }

fn is_nan(x: T) -> bool { return size_bits(x) > INFINITE; }
fn is_finite(x: T) -> bool { return size_bits(x) < INFINITE; }
fn is_infinite(x: T) -> bool { return size_bits(x) == INFINITE; }
fn is_zero(x: T) -> bool { return size_bits(x) == Bits(0); }
fn has_sign(x: T) -> bool { return bits(x) >= SIGN; }
fn are_ordered(a: T, b: T) -> bool { return !(is_nan(a) | is_nan(b)); }
fn less(a: T, b: T) -> bool { return are_ordered(a, b) & (a < b); }
fn plus(a: T, b: T) -> T { return a + b; }
fn with_sign(x: T, other: T) -> T { return float(size_bits(x) | (bits(other) & SIGN)); }
fn long_as_float(a: Long) -> T { return T(a.y) * 4294967296.0 + T(a.x); }

fn root(x: T) -> T { return select(select(sqrt(x), x, is_zero(x) | !is_finite(x)), not_a_number(), less(x, T(0))); }

// llvmpipe's own rounding takes every `f64` above 2^24 for an integer.
fn truncated(x: T) -> T {
    let exponent = i32(u32(size_bits(x) >> FRACTION_BITS)) - BIAS;
    return float(bits(x) & ~select(FRACTION >> min(u32(exponent), FRACTION_BITS), ~SIGN, exponent < 0));
}

fn is_odd(integer: T) -> bool { return is_finite(integer) & (truncated(0.5 * integer) != 0.5 * integer); }

fn power_of_two(exponent: i32) -> T { return float(Bits(u32(exponent + BIAS)) << FRACTION_BITS); }

// `x * 2^exponent`, in two steps so that it can overflow and underflow.
fn scaled(x: T, exponent: i32) -> T {
    let both = clamp(exponent, 2 - 2 * BIAS, 2 * BIAS);
    return rounded(x * power_of_two(both >> 1u)) * power_of_two(both - (both >> 1u));
}

struct Split { mantissa: T, exponent: i32 }

// The size of a finite number other than zero, with a mantissa from 1 to 2.
fn split(x: T) -> Split {
    let size = size_bits(x);
    let is_subnormal = size <= FRACTION;
    let normal = select(size, bits(T(size)), is_subnormal);
    let offset = select(BIAS, 2 * BIAS - 1 + i32(FRACTION_BITS), is_subnormal);
    return Split(float((normal & FRACTION) | bitcast<Bits>(T(1))), i32(u32(normal >> FRACTION_BITS)) - offset);
}
