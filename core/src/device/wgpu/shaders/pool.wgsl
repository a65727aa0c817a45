// Pooling and interpolation. For each result along an axis, the host lists the entries of the source that make it.

struct Parameters { grid: Grid, sources_down: u32, results_down: u32, sources_across: u32, results_across: u32 }

// Each table has where each result's terms start, where the last ones end, and then each term's source and weight.
@group(0) @binding(2) var<storage> down: array<Long>;
@group(0) @binding(3) var<storage> across: array<Long>;
@group(0) @binding(4) var<storage> source: array<T>;
@group(0) @binding(5) var<storage> given_winners: array<u32>;
@group(0) @binding(6) var<storage, read_write> out: array<T>;
@group(0) @binding(7) var<storage, read_write> winners: array<u32>;

// The winner of a window that lies wholly in the padding.
const NOWHERE = 0xffffffffu;

// The start of a result's plane in the source, and the range of its terms in each table.
struct Terms { plane: u32, rows: vec2<u32>, columns: vec2<u32> }

fn terms_of(result: u32) -> Terms {
    let x = result % p.results_across;
    let y = result / p.results_across % p.results_down;
    return Terms(
        result / p.results_across / p.results_down * p.sources_down * p.sources_across,
        p.results_down + 1u + 2u * vec2(down[y].x, down[y + 1u].x),
        p.results_across + 1u + 2u * vec2(across[x].x, across[x + 1u].x),
    );
}

fn place_of(row: u32, column: u32) -> u32 { return down[row].x * p.sources_across + across[column].x; }

// A window may be a whole image, so a team shares it, and each member keeps what its sum has lost (Kahan, 1965).
fn resample(team: Team) {
    let terms = terms_of(team.row);
    let width = (terms.columns.y - terms.columns.x) / 2u;
    var sum = T(0);
    var lost = T(0);
    for (var i = team.first; i < (terms.rows.y - terms.rows.x) / 2u * width; i += team.size) {
        let row = terms.rows.x + 2u * (i / width);
        let column = terms.columns.x + 2u * (i % width);
        let weight = float(narrowed(down[row + 1u])) * float(narrowed(across[column + 1u]));
        let term = rounded(weight * source[terms.plane + place_of(row, column)] + lost);
        let next = rounded(sum + term);
        lost = select(T(0), term - rounded(next - sum), is_finite(next));
        sum = next;
    }
    sum = share(team, SUM, sum);
    if team.first == 0u { out[team.row] = sum; }
}

// The first of equals wins, and the last NaN beats them all.
fn max_pool(result: u32) {
    let terms = terms_of(result);
    var best = lowest();
    var winner = NOWHERE;
    for (var row = terms.rows.x; row < terms.rows.y; row += 2u) {
        for (var column = terms.columns.x; column < terms.columns.y; column += 2u) {
            let at = place_of(row, column);
            let value = source[terms.plane + at];
            if (winner == NOWHERE) | less(best, value) | is_nan(value) {
                best = value;
                winner = at;
            }
        }
    }
    out[result] = best;
    winners[result] = winner;
}

// The terms are transposed: an input's sources are the windows that cover it.
fn add_at_winners(result: u32) {
    let terms = terms_of(result);
    var sum = T(0);
    for (var row = terms.rows.x; row < terms.rows.y; row += 2u) {
        for (var column = terms.columns.x; column < terms.columns.y; column += 2u) {
            let at = terms.plane + place_of(row, column);
            if given_winners[at] == result % (p.results_down * p.results_across) { sum += source[at]; }
        }
    }
    out[result] = sum;
}

// This one has no tables.
fn take_winners(result: u32) {
    let plane = result / (p.results_down * p.results_across) * p.sources_down * p.sources_across;
    var value = T(0);
    if given_winners[result] != NOWHERE { value = source[plane + given_winners[result]]; }
    out[result] = value;
}
