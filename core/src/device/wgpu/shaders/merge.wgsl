// One pass of a merge sort of each row's positions. An element finds its place by a search of the neighbouring run.

struct Parameters { grid: Grid, len: u32, run: u32, descending: u32 }

@group(0) @binding(2) var<storage> x: array<T>;
// The first pass has none.
@group(0) @binding(3) var<storage> runs: array<u32>;
@group(0) @binding(4) var<storage, read_write> merged: array<u32>;

fn position_at(row: u32, i: u32) -> u32 {
    if p.run == 1u { return i; }
    return runs[row + i];
}

// NaN is the largest.
fn sorts_below(a: T, b: T) -> bool { return less(a, b) | (is_nan(b) & !is_nan(a)); }

fn merge(flat: u32) {
    let i = flat % p.len;
    let row = flat - i;
    let own = position_at(row, i);
    let value = x[row + own];
    let start = i & ~(p.run - 1u);
    let neighbour = min(start ^ p.run, p.len);
    var low = neighbour;
    var high = min(neighbour + p.run, p.len);
    while low < high {
        let middle = (low + high) / 2u;
        let other = position_at(row, middle);
        let rival = x[row + other];
        let is_above = sorts_below(value, rival);
        // Equals keep their order.
        let comes_first = select(other < own, is_above == (p.descending != 0u), is_above | sorts_below(rival, value));
        if comes_first { low = middle + 1u; } else { high = middle; }
    }
    merged[row + (start & ~p.run) + (i - start) + (low - neighbour)] = own;
}
