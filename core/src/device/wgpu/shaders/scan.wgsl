// A thread sums one `span` of the middle axis of `[outer, len, inner]`.

struct Parameters { grid: Grid, len: u32, inner: u32, span: u32, spans: u32, descending: u32, wants_totals: u32 }

@group(0) @binding(2) var<storage> x: array<T>;
// The running sums of the spans' totals, unless there is one span or those are wanted.
@group(0) @binding(3) var<storage> carries: array<T>;
@group(0) @binding(4) var<storage, read_write> sums: array<T>;

fn scan(task: u32) {
    let span = task / p.inner % p.spans;
    let block = task / p.inner / p.spans;
    var sum = T();
    if (p.wants_totals == 0u) & (span > 0u) { sum = carries[task - p.inner]; }
    for (var i = span * p.span; i < min((span + 1u) * p.span, p.len); i++) {
        let at = (block * p.len + select(i, p.len - 1u - i, p.descending != 0u)) * p.inner + task % p.inner;
        sum = plus(sum, x[at]);
        if p.wants_totals == 0u { sums[at] = sum; }
    }
    if p.wants_totals != 0u { sums[task] = sum; }
}
