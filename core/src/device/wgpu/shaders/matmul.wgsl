// The matrix product. A workgroup makes one tile from slabs that it stages, and each thread makes 4 by 4 of that.

// The operands are the left, the right and the bias: the first elements of each matrix of the batch.
struct Parameters {
    grid: Grid,
    extent: Extent,
    operands: array<Operand, 3>,
    // How far apart neighbours lie: along the result's axis, and along the other.
    left_steps: vec2<u32>,
    right_steps: vec2<u32>,
    bias_steps: vec2<u32>,
    out_offset: u32,
    rows: u32,
    columns: u32,
    // The part of the depth that this launch covers. Any but the first adds to `out`.
    start: u32,
    end: u32,
}

@group(0) @binding(2) var<storage> left: array<T>;
@group(0) @binding(3) var<storage> right: array<T>;
@group(0) @binding(4) var<storage> bias: array<T>;
@group(0) @binding(5) var<storage, read_write> out: array<T>;

const TILE = 4u * SIDE;

// For each operand and each of `SIDE` steps in depth, the lines of the tile in fours.
var<workgroup> slabs: array<vec4<T>, 2u * THREADS>;

fn entry(side: u32, at: u32, is_inside: bool) -> T {
    if !is_inside { return T(0); }
    if side == 0u { return number(0u, left[at]); }
    return number(1u, right[at]);
}

// Neighbouring threads read along whichever axis is contiguous.
fn stage(side: u32, thread: u32, origin: u32, steps: vec2<u32>, lines: u32, start: u32) {
    let slot = select(vec2(thread % SIDE, thread / SIDE), vec2(thread / SIDE, thread % SIDE), steps.y == 1u);
    let line = 4u * slot.x + vec4(0u, 1u, 2u, 3u);
    let at = origin + (start + slot.y) * steps.y + line * steps.x;
    let inside = (line < vec4(lines)) & vec4(start + slot.y < p.end);
    slabs[side * THREADS + slot.y * SIDE + slot.x] = vec4(
        entry(side, at.x, inside.x),
        entry(side, at.y, inside.y),
        entry(side, at.z, inside.z),
        entry(side, at.w, inside.w),
    );
}

fn multiply(team: Team) {
    let across = (p.columns + TILE - 1u) / TILE;
    let down = (p.rows + TILE - 1u) / TILE;
    let item = team.row / across / down;
    let corner = TILE * vec2(team.row / across % down, team.row % across);
    let own = vec2(team.thread / SIDE, team.thread % SIDE);
    let first = corner + 4u * own;
    let has_work = all(first < vec2(p.rows, p.columns));
    let left_origin = place(0u, item) + corner.x * p.left_steps.x;
    let right_origin = place(1u, item) + corner.y * p.right_steps.x;
    var sums = array<vec4<T>, 4>();
    for (var start = p.start; start < p.end; start += SIDE) {
        stage(0u, team.thread, left_origin, p.left_steps, p.rows - corner.x, start);
        stage(1u, team.thread, right_origin, p.right_steps, p.columns - corner.y, start);
        workgroupBarrier();
        for (var k = 0u; k < select(0u, min(SIDE, p.end - start), has_work); k++) {
            let a = slabs[k * SIDE + own.x];
            let b = slabs[THREADS + k * SIDE + own.y];
            sums = array(sums[0] + a.x * b, sums[1] + a.y * b, sums[2] + a.z * b, sums[3] + a.w * b);
        }
        workgroupBarrier();
    }
    let bias_origin = place(2u, item);
    for (var row = first.x; row < select(0u, min(first.x + 4u, p.rows), has_work); row++) {
        var line = sums[0];
        sums = array(sums[1], sums[2], sums[3], line);
        for (var column = first.y; column < min(first.y + 4u, p.columns); column++) {
            let at = p.out_offset + (item * p.rows + row) * p.columns + column;
            if p.start == 0u {
                out[at] = line.x + number(2u, bias[bias_origin + row * p.bias_steps.x + column * p.bias_steps.y]);
            } else {
                out[at] += line.x;
            }
            // Turning spares an index, which would move the sums out of registers.
            line = line.yzwx;
        }
    }
}
