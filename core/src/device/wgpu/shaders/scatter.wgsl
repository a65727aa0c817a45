// The transpose of `gather`, for the entries from `start` to `end`. WGSL has no atomic floats: each sum belongs to one
// thread, which adds in the order of the parts. So every run gives the same bits.

struct Parameters {
    grid: Grid,
    per_element: u32,
    len: u32,
    size: u32,
    inner: u32,
    // A power of two.
    owners: u32,
    start: u32,
    end: u32,
}

@group(0) @binding(2) var<storage> indices: array<Long>;
@group(0) @binding(3) var<storage> parts: array<T>;
@group(0) @binding(4) var<storage, read_write> whole: array<T>;

fn scatter(task: u32) {
    let column = task % p.inner;
    let owner = task / p.inner % p.owners;
    let block = task / p.inner / p.owners;
    for (var entry = p.start; entry < p.end; entry++) {
        let part = (block * p.len + entry) * p.inner + column;
        let index = indices[select(entry, part, p.per_element != 0u)].x;
        if (index & (p.owners - 1u)) == owner {
            let at = (block * p.size + index) * p.inner + column;
            whole[at] = plus(whole[at], parts[part]);
        }
    }
}
