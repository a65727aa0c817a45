// A position in each row, from its odds, their running sums and one uniform number.

struct Parameters { grid: Grid, width: u32 }

@group(0) @binding(2) var<storage> odds: array<T>;
@group(0) @binding(3) var<storage> running: array<T>;
@group(0) @binding(4) var<storage> chances: array<T>;
@group(0) @binding(5) var<storage, read_write> out: array<u32>;

fn draw(row: u32) {
    let start = row * p.width;
    var low = start;
    var high = start + p.width - 1u;
    let threshold = chances[row] * running[high];
    while low < high {
        let middle = (low + high) / 2u;
        if running[middle] <= threshold { low = middle + 1u; } else { high = middle; }
    }
    // Rounding can land on an entry with no chance.
    while (low > start) & (odds[low] == 0.0) { low--; }
    out[row] = low - start;
}
