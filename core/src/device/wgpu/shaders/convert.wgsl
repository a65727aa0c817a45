// Converts between any two types as Rust's `as` does. It works on bits alone, so it needs no `f16`, `f64` or `i64`.

struct Parameters {
    grid: Grid,
    extent: Extent,
    operands: array<Operand, 4>,
}

// `digits * 2^(exponent - 63)`. The top digit is set, unless all are zero.
struct Number { is_negative: bool, digits: Long, exponent: i32, is_nan: bool }

// The exponent of an infinity and of a NaN.
const BEYOND = 9999;

fn bias(format: Format) -> i32 { return (1 << (format.exponent_bits - 1u)) - 1; }

fn normal(is_negative: bool, digits: Long, exponent: i32, is_nan: bool) -> Number {
    let zeros = long_leading_zeros(digits);
    return Number(is_negative, long_left(digits, zeros), exponent - i32(zeros), is_nan);
}

fn from_float(format: Format, element: Long) -> Number {
    let top = long_left(element, 64u - 8u * format.bytes);
    let field = i32((top.y << 1u) >> (32u - format.exponent_bits));
    let fraction = long_left(top, format.exponent_bits) & ~LONG_TOP;
    let is_special = field == 2 * bias(format) + 1;
    let exponent = select(max(field, 1) - bias(format), BEYOND, is_special);
    let digits = select(fraction | LONG_TOP, fraction, field == 0);
    return normal(long_is_negative(top), digits, exponent, is_special & !long_is_zero(fraction));
}

// Rounds to nearest, and to even at a tie.
fn to_float(format: Format, x: Number) -> Long {
    let fraction_bits = 8u * format.bytes - 1u - format.exponent_bits;
    let field = x.exponent + bias(format);
    let dropped = 63u - fraction_bits + u32(max(1 - field, 0));
    let kept = long_right(x.digits, dropped);
    let lost = select(long_left(x.digits, 64u - dropped), Long(), dropped > 64u);
    let rounds_up = long_below(LONG_TOP, lost | Long(kept.x & 1u, 0u));
    // The leading digit adds one to the field, and so may rounding.
    let field_below = long_left(Long(u32(max(field, 1) - 1), 0u), fraction_bits);
    let finite = long_add(field_below, long_add(kept, Long(u32(rounds_up), 0u)));
    let infinite = long_left(Long(u32(2 * bias(format) + 1), 0u), fraction_bits);
    let special = infinite | long_left(Long(u32(x.is_nan), 0u), fraction_bits - 1u);
    let size = select(select(finite, special, x.exponent > bias(format)), Long(), long_is_zero(x.digits));
    return size | long_left(Long(u32(x.is_negative), 0u), 8u * format.bytes - 1u);
}

// Rounds toward zero and saturates. A NaN is 0.
fn to_integer(format: Format, x: Number) -> Long {
    let value_bits = 8u * format.bytes - format.is_signed;
    let most = long_sub(long_left(LONG_ONE, value_bits), LONG_ONE);
    let ordinary = long_negated_if(long_right(x.digits, u32(63 - x.exponent)), x.is_negative);
    let bounded = select(ordinary, select(most, ~most, x.is_negative), x.exponent >= i32(value_bits));
    return select(bounded, Long(), x.is_nan | (x.is_negative & (format.is_signed == 0u)));
}

fn convert(i: u32) {
    let given = p.operands[0].format;
    let wanted = p.operands[OUT].format;
    var element = load_integer(0u, i);
    var x = normal(long_is_negative(element), long_abs(element), 63, false);
    if given.exponent_bits > 0u {
        x = from_float(given, element);
        element = to_integer(wanted, x);
    }
    if wanted.exponent_bits > 0u { element = to_float(wanted, x); }
    store(i, select(element, Long(u32(!long_is_zero(x.digits)), 0u), wanted.is_bool != 0u));
}
