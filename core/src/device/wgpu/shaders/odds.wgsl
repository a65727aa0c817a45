// Each row of weights or logits as odds of at most 1.

struct Parameters { grid: Grid, width: u32, are_logits: u32, check: u32 }

@group(0) @binding(2) var<storage> weights: array<T>;
@group(0) @binding(3) var<storage, read_write> odds: array<T>;

fn find_odds(team: Team) {
    let start = team.row * p.width;
    var top = lowest();
    var bottom = highest();
    for (var i = team.first; i < p.width; i += team.size) {
        top = combine(MAX, top, weights[start + i]);
        bottom = combine(MIN, bottom, weights[start + i]);
    }
    top = share(team, MAX, top);
    bottom = share(team, MIN, bottom);
    let least = select(T(0), lowest(), p.are_logits != 0u);
    let is_valid = is_finite(top) & less(least, top) & !less(bottom, least);
    if !is_valid & (team.first == 0u) { report(p.check, Long(), team.row); }
    for (var i = team.first; i < p.width; i += team.size) {
        let weight = weights[start + i];
        odds[start + i] = select(T(1), select(weight / top, op_exp(weight - top), p.are_logits != 0u), is_valid);
    }
}
