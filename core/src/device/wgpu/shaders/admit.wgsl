// Copies integers as `i64`. One outside the `count` from `first`, which wrap, is reported and becomes `first`.

struct Parameters {
    grid: Grid,
    extent: Extent,
    operands: array<Operand, 4>,
    first: Long,
    count: Long,
    check: u32,
}

fn admit(i: u32) {
    let value = load_integer(0u, i);
    let is_inside = long_below(long_sub(value, p.first), p.count);
    if !is_inside { report(p.check, value, i); }
    store(i, select(p.first, value, is_inside));
}
