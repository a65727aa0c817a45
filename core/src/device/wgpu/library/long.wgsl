// Arithmetic on `Long`. It wraps.

const LONG_ONE = Long(1u, 0u);
const LONG_TOP = Long(0u, 0x80000000u);

fn long_is_zero(a: Long) -> bool { return (a.x | a.y) == 0u; }
fn long_is_negative(a: Long) -> bool { return a.y >> 31u != 0u; }
fn long_below(a: Long, b: Long) -> bool { return select(a.y < b.y, a.x < b.x, a.y == b.y); }
fn long_signed_below(a: Long, b: Long) -> bool { return long_below(a ^ LONG_TOP, b ^ LONG_TOP); }

fn long_add(a: Long, b: Long) -> Long {
    let sum = a + b;
    return Long(sum.x, sum.y + u32(sum.x < a.x));
}

fn long_sub(a: Long, b: Long) -> Long { return a - b - Long(0u, u32(a.x < b.x)); }
fn long_negated_if(a: Long, negates: bool) -> Long { return select(a, long_sub(Long(), a), negates); }
fn long_abs(a: Long) -> Long { return long_negated_if(a, long_is_negative(a)); }

// A shift by 64 or more gives zero.
fn long_left(a: Long, by: u32) -> Long {
    let near = by & 31u;
    let moved = Long(a.x << near, (a.y << near) | ((a.x >> 1u) >> (31u - near)));
    return select(select(moved, Long(0u, moved.x), by >= 32u), Long(), by >= 64u);
}

fn long_right(a: Long, by: u32) -> Long {
    let near = by & 31u;
    let moved = Long((a.x >> near) | ((a.y << 1u) << (31u - near)), a.y >> near);
    return select(select(moved, Long(moved.y, 0u), by >= 32u), Long(), by >= 64u);
}

fn long_leading_zeros(a: Long) -> u32 {
    return select(countLeadingZeros(a.y), 32u + countLeadingZeros(a.x), a.y == 0u);
}

fn whole_product(a: u32, b: u32) -> Long {
    let low = Long(a, b) & Long(0xffffu);
    let high = Long(a, b) >> Long(16u);
    let first = high.x * low.y + ((low.x * low.y) >> 16u);
    let second = low.x * high.y + (first & 0xffffu);
    return Long(a * b, high.x * high.y + (first >> 16u) + (second >> 16u));
}

fn long_mul(a: Long, b: Long) -> Long { return whole_product(a.x, b.x) + Long(0u, a.x * b.y + a.y * b.x); }

struct Division { quotient: Long, remainder: Long }

// Of numbers with no sign, up to 2^63.
fn long_divide(dividend: Long, divisor: Long) -> Division {
    var result = Division(Long(), dividend);
    for (var bit = i32(long_leading_zeros(divisor)) - i32(long_leading_zeros(dividend)); bit >= 0; bit--) {
        let part = long_left(divisor, u32(bit));
        if !long_below(result.remainder, part) {
            result = Division(result.quotient | long_left(LONG_ONE, u32(bit)), long_sub(result.remainder, part));
        }
    }
    return result;
}
