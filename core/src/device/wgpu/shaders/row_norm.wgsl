// Layer norm and RMS norm.

struct Parameters { grid: Grid, width: u32, centred: u32, eps: T }

@group(0) @binding(2) var<storage> x: array<T>;
@group(0) @binding(3) var<storage> weight: array<T>;
// The bias, or the cotangent.
@group(0) @binding(4) var<storage> other: array<T>;
@group(0) @binding(5) var<storage, read_write> out: array<T>;
// The backward pass leaves what sums to the weight's gradient here.
@group(0) @binding(6) var<storage, read_write> weight_terms: array<T>;

fn element(row: u32, i: u32) -> T { return x[row * p.width + i]; }

fn row_norm(team: Team) {
    let moments = measure(team, p.width, p.centred != 0u);
    let inverse = 1.0 / root(moments.variance + p.eps);
    for (var i = team.first; i < p.width; i += team.size) {
        out[team.row * p.width + i] = centre(moments, element(team.row, i)) * inverse * weight[i] + other[i];
    }
}

fn row_norm_backward(team: Team) {
    let start = team.row * p.width;
    let moments = measure(team, p.width, p.centred != 0u);
    let inverse = 1.0 / root(moments.variance + p.eps);
    var totals = vec2<T>();
    for (var i = team.first; i < p.width; i += team.size) {
        totals += other[start + i] * weight[i] * vec2(T(1), centre(moments, x[start + i]) * inverse);
    }
    let level = select(T(0), share(team, SUM, totals.x) / T(p.width), p.centred != 0u);
    let slope = share(team, SUM, totals.y) / T(p.width);
    for (var i = team.first; i < p.width; i += team.size) {
        let normal = centre(moments, x[start + i]) * inverse;
        out[start + i] = (other[start + i] * weight[i] - level - normal * slope) * inverse;
        weight_terms[start + i] = other[start + i] * normal;
    }
}
