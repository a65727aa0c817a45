// Rotary position embedding. Angles grow with the position, so they are fractions of a turn in 64 bits, which wrap.

struct Parameters { grid: Grid, first_position: Long, time: u32, pairs: u32, interleaved: u32, direction: T }

@group(0) @binding(2) var<storage> x: array<T>;
@group(0) @binding(3) var<storage> frequencies: array<Long>;
@group(0) @binding(4) var<storage, read_write> out: array<T>;

fn rotate(task: u32) {
    let pair = task % p.pairs;
    let row = task / p.pairs;
    let position = long_add(p.first_position, Long(row % p.time, 0u));
    let turn = sine_and_cosine(of_turns(long_mul(position, frequencies[pair])));
    let sine = p.direction * turn.x;
    let at = 2u * row * p.pairs + select(vec2(pair, pair + p.pairs), 2u * pair + vec2(0u, 1u), p.interleaved != 0u);
    let a = x[at.x];
    let b = x[at.y];
    out[at.x] = a * turn.y - b * sine;
    out[at.y] = a * sine + b * turn.y;
}
