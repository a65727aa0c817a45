// Reduces the middle axis of `[outer, len, inner]`. Each `span` of the axis gives one result, and the host reduces
// those again. Nothing is added atomically, so every run gives the same bits.

struct Parameters { grid: Grid, offset: u32, len: u32, inner: u32, span: u32, spans: u32, reduction: u32 }

@group(0) @binding(2) var<storage> x: array<T>;
@group(0) @binding(3) var<storage, read_write> out: array<T>;

fn reduce(team: Team) {
    let line = team.row / p.inner;
    let start = line % p.spans * p.span;
    let at = p.offset + (line / p.spans * p.len + start) * p.inner + team.row % p.inner;
    var total = identity(p.reduction);
    for (var i = team.first; i < min(p.span, p.len - start); i += team.size) {
        total = combine(p.reduction, total, x[at + i * p.inner]);
    }
    total = share(team, p.reduction, total);
    if team.first == 0u { out[team.row] = total; }
}
