// The first position of the largest or smallest element along the middle axis of `[outer, len, inner]`.

struct Parameters { grid: Grid, len: u32, inner: u32, reduction: u32 }

@group(0) @binding(2) var<storage> x: array<T>;
@group(0) @binding(3) var<storage, read_write> out: array<u32>;

var<workgroup> earliest: array<atomic<u32>, THREADS>;

fn find_position(team: Team) {
    let at = team.row / p.inner * p.len * p.inner + team.row % p.inner;
    var own = identity(p.reduction);
    var found = team.first;
    for (var i = team.first; i < p.len; i += team.size) {
        let value = x[at + i * p.inner];
        if !is_nan(own) & (is_nan(value) | select(less(value, own), less(own, value), p.reduction == MAX)) {
            own = value;
            found = i;
        }
    }
    let best = share(team, p.reduction, own);
    atomicStore(&earliest[team.thread], 0xffffffffu);
    workgroupBarrier();
    if select(!less(own, best) & !less(best, own), is_nan(own), is_nan(best)) {
        atomicMin(&earliest[team.thread & ~(team.size - 1u)], found);
    }
    workgroupBarrier();
    if team.first == 0u { out[team.row] = atomicLoad(&earliest[team.thread]); }
}
