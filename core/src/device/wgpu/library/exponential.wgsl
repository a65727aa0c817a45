// Exponentials, logarithms and what is built on them. WGSL's own have no `f64` form, lose digits near their zeros, and
// may return anything outside their domains.

const LN_2 = 0.693147180559945309417;
const LOG2_E = 1.44269504088896340736;
// Beyond this, `e^-x` is lost beside 1 even in `f64`.
const SATURATED = 40.0;

// `e^r - 1`, for `|r|` up to `ln(2) / 2`.
fn small_exp_m1(r: T) -> T {
    var tail = T(0);
    for (var k = 7 * PRECISION; k > 1; k--) { tail = (1.0 + tail) * (r * (1.0 / T(k))); }
    return r + r * tail;
}

// `(n, q)` with `e^x = 2^n * (1 + q)`.
fn exp_parts(unbounded: T) -> vec2<T> {
    let x = clamp(unbounded, T(-BIAS), T(BIAS));
    let n = round(x * LOG2_E);
    return vec2(n, small_exp_m1(rounded(x - n * LN_2_HEAD) - n * LN_2_TAIL));
}

fn op_exp(x: T) -> T {
    let parts = exp_parts(x);
    return select(scaled(1.0 + parts.y, i32(parts.x)), x, is_nan(x));
}

fn op_exp_m1(x: T) -> T {
    let parts = exp_parts(max(x, T(-SATURATED)));
    let ordinary = scaled(parts.y + rounded(1.0 - scaled(T(1), -i32(parts.x))), i32(parts.x));
    return select(ordinary, x, is_nan(x) | is_zero(x));
}

// `2^(head + tail)`, where `head` is exact and the sum is a number.
fn exp2_of_sum(head: T, tail: T) -> T {
    let sum = head + tail;
    let n = round(sum);
    let ordinary = scaled(1.0 + small_exp_m1((rounded(head - n) + tail) * LN_2), i32(n));
    return select(select(highest(), T(0), has_sign(sum)), ordinary, less(abs(sum), T(2 * BIAS)));
}

fn op_exp2(x: T) -> T { return select(exp2_of_sum(x, T(0)), x, is_nan(x)); }

// `(n, l)` with `|x| = 2^n * e^l`, for a finite `x` other than zero.
fn ln_parts(x: T) -> vec2<T> {
    let parts = split(x);
    let is_high = parts.mantissa > 1.41421356237309504880;
    let f = rounded(select(parts.mantissa, 0.5 * parts.mantissa, is_high) - 1.0);
    // ln(1 + f) = 2 atanh(s), and 2s = f - s * f. The exact `f` leads, so the errors fall on small terms.
    let s = f / (2.0 + f);
    var tail = T(0);
    for (var k = 5 * PRECISION; k > 0; k--) { tail = (tail + 2.0 / T(2 * k + 1)) * (s * s); }
    return vec2(T(parts.exponent + i32(is_high)), f + rounded(s * (tail - f)));
}

// The logarithm of `x`, given what it is if `x` is positive and finite.
fn logarithm(x: T, ordinary: T) -> T {
    return select(select(select(x, ordinary, is_finite(x)), not_a_number(), has_sign(x)), lowest(), is_zero(x));
}

fn op_ln(x: T) -> T {
    let parts = ln_parts(x);
    return logarithm(x, parts.x * LN_2_HEAD + rounded(parts.y + parts.x * LN_2_TAIL));
}

fn op_log2(x: T) -> T {
    let parts = ln_parts(x);
    return logarithm(x, parts.x + parts.y * LOG2_E);
}

fn op_log10(x: T) -> T { return op_ln(x) * 0.434294481903251827651; }

fn op_ln_1p(x: T) -> T {
    let sum = rounded(1.0 + x);
    return select(logarithm(sum, op_ln(sum) + (x - rounded(sum - 1.0)) / sum), x, is_zero(x));
}

fn op_powf(x: T, y: T) -> T {
    let parts = ln_parts(x);
    // So few digits that the product with an exponent is exact.
    let head = float(bits(y) & ~Bits(0xfff));
    var size = exp2_of_sum(head * parts.x, rounded(y - head) * parts.x + y * (parts.y * LOG2_E));
    let is_integer = y == truncated(y);
    // Multiplying keeps small powers of integers exact.
    var product = T(1);
    var square = abs(x);
    for (var bit = 1u; bit <= 8u; bit *= 2u) {
        product = select(product, product * square, (u32(y) & bit) != 0u);
        square *= square;
    }
    size = select(size, product, is_integer & (y > 0.0) & (y < 16.0));
    if is_zero(x) | is_infinite(x) | !less(abs(y), T(1e30)) {
        size = select(select(T(0), highest(), (abs(x) > 1.0) != has_sign(y)), T(1), abs(x) == 1.0);
    }
    let is_undefined = !are_ordered(x, y) | (less(x, T(0)) & is_finite(x) & !is_integer);
    let power = select(select(size, with_sign(size, x), is_integer & is_odd(y)), not_a_number(), is_undefined);
    return select(power, T(1), is_zero(y) | (bits(x) == bits(T(1))));
}

fn op_cbrt(x: T) -> T {
    let guess = op_exp(op_ln(abs(x)) / 3.0);
    let better = guess - (guess - abs(x) / rounded(guess * guess)) / 3.0;
    return select(with_sign(better, x), x, is_zero(x) | !is_finite(x));
}

// `e^|x| / 2`, which is finite a little further than `e^|x|`.
fn half_exp(x: T) -> T {
    let parts = exp_parts(abs(x));
    return select(scaled(1.0 + parts.y, i32(parts.x) - 1), x, is_nan(x));
}

fn op_sinh(x: T) -> T {
    let t = op_exp_m1(abs(x));
    return with_sign(select(half_exp(x), 0.5 * (t + t / (t + 1.0)), less(abs(x), T(SATURATED))), x);
}

fn op_cosh(x: T) -> T {
    let larger = half_exp(x);
    return larger + 0.25 / larger;
}

fn op_tanh(x: T) -> T {
    let t = op_exp_m1(min(2.0 * abs(x), T(SATURATED)));
    return select(with_sign(select(t / (t + 2.0), T(1), 2.0 * abs(x) >= SATURATED), x), x, is_nan(x));
}

// `ln(1 + excess)`, or for a huge `x`, whose square may overflow, `ln(2x)`.
fn area(x: T, excess: T) -> T {
    let is_huge = !less(x, T(1e17));
    return op_ln_1p(select(excess, x, is_huge)) + select(T(0), T(LN_2), is_huge);
}

fn op_asinh(x: T) -> T { return with_sign(area(abs(x), abs(x) + x * x / (1.0 + sqrt(1.0 + x * x))), x); }

fn op_acosh(x: T) -> T {
    let t = rounded(x - 1.0);
    return select(area(x, t + root(t * (t + 2.0))), not_a_number(), less(x, T(1)));
}

fn op_atanh(x: T) -> T {
    return select(with_sign(0.5 * op_ln_1p(2.0 * abs(x) / (1.0 - abs(x))), x), not_a_number(), less(T(1), abs(x)));
}

// A series of positive terms near zero, and beyond it the even part of Laplace's continued fraction.
fn op_erf(x: T) -> T {
    let size = min(abs(x), T(6));
    let twice_square = 2.0 * size * size;
    var series = T(1);
    for (var k = 12 * PRECISION + 2; k > 0; k--) { series = 1.0 + series * (twice_square * (1.0 / T(2 * k + 1))); }
    var fraction = T(0);
    for (var k = 10 * PRECISION * PRECISION; k > 0; k--) {
        fraction = T((2 * k - 1) * 2 * k) / (twice_square + T(4 * k + 1) - fraction);
    }
    let factor = 1.12837916709551257390 * size * op_exp(-size * size);
    let ordinary = select(1.0 - factor / (twice_square + 1.0 - fraction), factor * series, size < 1.5);
    return select(with_sign(ordinary, x), x, is_nan(x));
}
