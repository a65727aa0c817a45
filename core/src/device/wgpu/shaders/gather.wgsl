// Reads parts `[outer, len, inner]` from a whole `[outer, size, inner]`, at checked indices. All three are contiguous.

struct Parameters {
    grid: Grid,
    extent: Extent,
    operands: array<Operand, 4>,
    // Whether each part has its own index, or each entry of the axis has.
    per_element: u32,
    len: u32,
    size: u32,
    inner: u32,
}

fn gather(i: u32) {
    let line = i / p.inner;
    let index = load_at(1u, p.operands[1].offset + select(line % p.len, i, p.per_element != 0u)).x;
    store_at(i, load_at(0u, p.operands[0].offset + (line / p.len * p.size + index) * p.inner + i % p.inner));
}
