// Softmax and attention weights, along the last axis.

struct Parameters {
    grid: Grid,
    width: u32,
    is_logarithm: u32,
    // For attention, and otherwise 0.
    queries: u32,
    diagonal: i32,
}

// The logits, or for the backward pass the result.
@group(0) @binding(2) var<storage> x: array<T>;
@group(0) @binding(3) var<storage> cotangent: array<T>;
@group(0) @binding(4) var<storage, read_write> out: array<T>;

// A query sees the keys up to `diagonal` past its own, and gets zeros if it sees none.
fn softmax(team: Team) {
    let start = team.row * p.width;
    let attends = p.queries > 0u;
    let last_key = i32(team.row % max(p.queries, 1u)) + p.diagonal;
    let seen = select(p.width, u32(clamp(last_key + 1, 0, i32(p.width))), attends);
    var top = lowest();
    for (var i = team.first; i < seen; i += team.size) { top = combine(MAX, top, x[start + i]); }
    top = share(team, MAX, top);
    let is_blind = attends & (bits(top) == bits(lowest()));
    top = select(top, T(0), is_blind);
    var total = T(0);
    for (var i = team.first; i < seen; i += team.size) { total += op_exp(x[start + i] - top); }
    total = select(share(team, SUM, total), T(1), is_blind);
    let log_total = op_ln(total);
    for (var i = team.first; i < p.width; i += team.size) {
        let shifted = rounded(x[start + i] - top);
        let y = select(op_exp(shifted) / total, shifted - log_total, p.is_logarithm != 0u);
        out[start + i] = select(T(0), y, i < seen);
    }
}

fn softmax_backward(team: Team) {
    let start = team.row * p.width;
    var total = T(0);
    for (var i = team.first; i < p.width; i += team.size) {
        total += select(x[start + i], T(1), p.is_logarithm != 0u) * cotangent[start + i];
    }
    total = share(team, SUM, total);
    for (var i = team.first; i < p.width; i += team.size) {
        let y = x[start + i];
        let given = cotangent[start + i];
        out[start + i] = select(y * rounded(given - total), given - op_exp(y) * total, p.is_logarithm != 0u);
    }
}
