// Elementwise kernels on integers and masks. An `op` is a place in the host's `Comparison`, `Logic` or `Arithmetic`.

struct Parameters {
    grid: Grid,
    extent: Extent,
    operands: array<Operand, 4>,
    op: u32,
}

struct Key { order: Long, is_nan: bool }

// A signed integer that sorts as the element does.
fn key(operand: u32, i: u32) -> Key {
    let format = p.operands[operand].format;
    let element = load_integer(operand, i);
    if format.exponent_bits == 0u { return Key(element, false); }
    let top = long_left(element, 64u - 8u * format.bytes);
    let infinite = Long(0u, 0x7fffffffu & ~(0x7fffffffu >> format.exponent_bits));
    return Key(long_negated_if(top & ~LONG_TOP, long_is_negative(top)), long_below(infinite, top & ~LONG_TOP));
}

fn compare(i: u32) {
    let a = key(0u, i);
    let b = key(1u, i);
    let is_less = long_signed_below(a.order, b.order);
    let is_equal = all(a.order == b.order);
    var holds: bool;
    switch p.op {
        case 0u: { holds = is_equal; }
        case 1u: { holds = !is_equal; }
        case 2u: { holds = is_less; }
        case 3u: { holds = is_less | is_equal; }
        case 4u: { holds = !(is_less | is_equal); }
        default: { holds = !is_less; }
    }
    store(i, Long(u32(select(holds, p.op == 1u, a.is_nan | b.is_nan)), 0u));
}

fn logic(i: u32) {
    let a = load(0u, i);
    let b = load(1u, i);
    store(i, select(select(a ^ b, a | b, p.op == 1u), a & b, p.op == 0u));
}

// A zero divisor has been reported and replaced already.
fn arithmetic(i: u32) {
    let a = load_integer(0u, i);
    let b = load_integer(1u, i);
    var result: Long;
    switch p.op {
        case 0u: { result = long_sub(Long(), a); }
        case 1u: { result = long_abs(a); }
        case 2u: { result = long_add(a, b); }
        case 3u: { result = long_sub(a, b); }
        case 4u: { result = long_mul(a, b); }
        case 5u: { result = select(a, b, long_signed_below(a, b)); }
        case 6u: { result = select(b, a, long_signed_below(a, b)); }
        default: {
            let both = long_divide(long_abs(a), long_abs(b));
            let quotient = long_negated_if(both.quotient, long_is_negative(a ^ b));
            result = select(long_negated_if(both.remainder, long_is_negative(a)), quotient, p.op == 7u);
        }
    }
    store(i, result);
}
