// Counter-based random numbers. An element depends on a key and its position alone, and is what the CPU would draw.

// Dropout has a `threshold` and a `scale`, and noise has `digits`.
struct Parameters { grid: Grid, key: Long, threshold: Long, digits: u32, is_normal: u32, scale: T }

@group(0) @binding(2) var<storage> x: array<T>;
@group(0) @binding(3) var<storage, read_write> out: array<T>;

// Number `counter` of the SplitMix64 stream that starts at the key (Steele, Lea and Flood, 2014).
fn random_bits(counter: u32) -> Long {
    var state = long_add(p.key, long_mul(Long(counter + 1u, 0u), Long(0x7f4a7c15u, 0x9e3779b9u)));
    state = long_mul(state ^ long_right(state, 30u), Long(0x1ce4e5b9u, 0xbf58476du));
    state = long_mul(state ^ long_right(state, 27u), Long(0x133111ebu, 0x94d049bbu));
    return state ^ long_right(state, 31u);
}

fn dropout(i: u32) { out[i] = select(x[i] * p.scale, T(0), long_below(long_right(random_bits(i), 11u), p.threshold)); }

fn random_digits(counter: u32) -> Long { return long_right(random_bits(counter), 64u - p.digits); }

fn noise(i: u32) {
    var value = long_as_float(random_digits(i << p.is_normal)) * power_of_two(-i32(p.digits));
    if p.is_normal != 0u {
        // Box and Muller's transform.
        let angle = of_turns(long_left(random_digits(2u * i + 1u), 64u - p.digits));
        value = root(-2.0 * op_ln(1.0 - value)) * sine_and_cosine(angle).y;
    }
    out[i] = value;
}
