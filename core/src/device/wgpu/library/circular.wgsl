// Circular functions, right for arguments of any size. WGSL's own sine need only be within 2^-11, from -pi to pi.

const PI = 3.14159265358979323846;
const ROOT_3 = 1.73205080756887729353;

// The bits of the turns in a radian, from 64 places before the binary point.
var<private> TURNS: array<u32, 37> = array<u32, 37>(
    0, 0, 0x28be60db, 0x9391054a, 0x7f09d5f4, 0x7d4d3770, 0x36d8a566, 0x4f10e410, 0x7f9458ea, 0xf7aef158, 0x6dc91b8e,
    0x909374b8, 0x01924bba, 0x82746487, 0x3f877ac7, 0x2c4a69cf, 0xba208d7d, 0x4baed121, 0x3a671c09, 0xad17df90,
    0x4e64758e, 0x60d4ce7d, 0x272117e2, 0xef7e4a0e, 0xc7fe25ff, 0xf7816603, 0xfbcbc462, 0xd6829b47, 0xdb4d9fb3,
    0xc9f2c26d, 0xd3d18fd9, 0xa797fa8b, 0x5d49eeb1, 0xfaf97c5e, 0xcf41ce7d, 0xe294a4ba, 0x9afed7ec,
);

// An angle is so many quarter turns, and at most an eighth of a turn more or less.
struct Angle { quarters: u32, radians: T }

// A whole turn is 2^64.
fn of_turns(turns: Long) -> Angle {
    let quarters = (turns.y + 0x20000000u) >> 30u;
    let rest = turns - Long(0u, quarters << 30u);
    let size = long_as_float(long_abs(rest)) * (PI / 9223372036854775808.0);
    return Angle(quarters, select(size, -size, long_is_negative(rest)));
}

// Payne and Hanek's reduction: the leading bits of the factor add only whole turns, so each exponent has its own 128.
fn of_radians(x: T) -> Angle {
    let digits = widened((size_bits(x) & FRACTION) + FRACTION + Bits(1));
    let start = u32(max(i32(u32(size_bits(x) >> FRACTION_BITS)) - BIAS - i32(FRACTION_BITS) + 64, 0));
    let at = start / 32u;
    let words = vec4(TURNS[at], TURNS[at + 1u], TURNS[at + 2u], TURNS[at + 3u]);
    let following = vec4(words.yzw, TURNS[at + 4u]);
    let window = (words << vec4(start % 32u)) | ((following >> vec4(1u)) >> vec4(31u - start % 32u));
    let spilt = vec2(whole_product(digits.x, window.z).y, whole_product(digits.y, window.w).y);
    let carries = long_add(Long(spilt.x, 0u), Long(spilt.y, 0u));
    let turns = long_add(long_add(long_mul(digits, window.yx), whole_product(digits.y, window.z)), carries);
    let angle = of_turns(long_negated_if(turns, has_sign(x)));
    let is_small = less(abs(x), T(PI / 4.0));
    let radians = select(not_a_number(), angle.radians, is_finite(x));
    return Angle(select(angle.quarters, 0u, is_small), select(radians, x, is_small));
}

fn sine_and_cosine(angle: Angle) -> vec2<T> {
    var series = vec2(T(1));
    for (var k = 5 * PRECISION; k > 0; k--) {
        let divisors = vec2(T(2 * k * (2 * k + 1)), T(2 * k * (2 * k - 1)));
        series = 1.0 - series * (angle.radians * angle.radians * (1.0 / divisors));
    }
    let near = vec2(angle.radians * series.x, series.y);
    let turned = select(near, vec2(near.y, -near.x), (angle.quarters & 1u) != 0u);
    return select(turned, -turned, (angle.quarters & 2u) != 0u);
}

fn op_sin(x: T) -> T { return sine_and_cosine(of_radians(x)).x; }
fn op_cos(x: T) -> T { return sine_and_cosine(of_radians(x)).y; }

fn op_tan(x: T) -> T {
    let both = sine_and_cosine(of_radians(x));
    return both.x / both.y;
}

fn op_atan2(rise: T, run: T) -> T {
    let sizes = vec2(size_bits(rise), size_bits(run));
    let is_steep = sizes.x > sizes.y;
    let ratio = select(abs(rise), abs(run), is_steep) / select(abs(run), abs(rise), is_steep);
    let slope = select(ratio, select(T(1), T(0), is_zero(rise)), sizes.x == sizes.y);
    let is_far = slope > 2.0 - ROOT_3;
    let t = select(slope, (slope * ROOT_3 - 1.0) / (slope + ROOT_3), is_far);
    var tail = T(0);
    for (var k = 7 * PRECISION; k > 0; k--) { tail = (1.0 / T(2 * k + 1) - tail) * (t * t); }
    let in_octant = rounded(t - t * tail) + select(T(0), T(PI / 6.0), is_far);
    let in_quadrant = select(in_octant, PI / 2.0 - in_octant, is_steep);
    let angle = with_sign(select(in_quadrant, PI - in_quadrant, has_sign(run)), rise);
    return select(not_a_number(), angle, are_ordered(rise, run));
}

fn op_atan(x: T) -> T { return op_atan2(x, T(1)); }
fn op_asin(x: T) -> T { return op_atan2(x, root(rounded(1.0 - x) * rounded(1.0 + x))); }
fn op_acos(x: T) -> T { return op_atan2(root(rounded(1.0 - x) * rounded(1.0 + x)), x); }
