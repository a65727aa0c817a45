// Cross-entropy with labels.

struct Parameters { grid: Grid, rows: u32, width: u32 }

@group(0) @binding(2) var<storage> log_probabilities: array<T>;
@group(0) @binding(3) var<storage> labels: array<Long>;
@group(0) @binding(4) var<storage> cotangent: array<T>;
@group(0) @binding(5) var<storage, read_write> out: array<T>;

// One team averages minus the log-probability of each row's label.
fn mean_surprise(team: Team) {
    var total = T(0);
    for (var row = team.first; row < p.rows; row += team.size) {
        total -= log_probabilities[row * p.width + labels[row].x];
    }
    total = share(team, SUM, total);
    if team.first == 0u { out[0] = select(total / T(p.rows), not_a_number(), p.rows == 0u); }
}

fn mean_surprise_backward(i: u32) {
    let weight = cotangent[0] / T(p.rows);
    out[i] = op_exp(log_probabilities[i]) * weight - select(T(0), weight, i % p.width == labels[i / p.width].x);
}
