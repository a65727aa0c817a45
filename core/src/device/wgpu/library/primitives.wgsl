// The functions that a machine supplies, with those of `exponential.wgsl` and `circular.wgsl`. The op table builds
// every other value, and every slope, from these. Each has the meaning of Rust's method of that name.

fn flag(condition: bool) -> T { return select(T(0), T(1), condition); }

fn op_negated(x: T) -> T { return float(bits(x) ^ SIGN); }
fn op_plus(x: T, y: T) -> T { return rounded(x + y); }
fn op_minus(x: T, y: T) -> T { return rounded(x - y); }
fn op_times(x: T, y: T) -> T { return rounded(x * y); }
// A GPU may divide by way of a reciprocal, which misses even a whole quotient. The correction is taken only if it fits.
fn op_over(x: T, y: T) -> T {
    let rough = rounded(x / y);
    let corrected = rounded(rough + rounded(fma(-rough, y, x)) / y);
    let fits = is_finite(corrected) & (bits(corrected * y) == bits(x)) & (bits(rough * y) != bits(x));
    return select(rough, corrected, fits);
}
fn op_mul_add(x: T, y: T, z: T) -> T { return fma(x, y, z); }

fn op_is_above(x: T, y: T) -> T { return flag(less(y, x)); }
fn op_is_at_least(x: T, y: T) -> T { return flag(are_ordered(x, y) & (x >= y)); }
fn op_is_equal_to(x: T, y: T) -> T { return flag(are_ordered(x, y) & (x == y)); }
fn op_select(x: T, y: T, z: T) -> T { return select(y, z, is_zero(x)); }
fn op_max(x: T, y: T) -> T { return select(x, y, is_nan(x) | less(x, y)); }
fn op_min(x: T, y: T) -> T { return select(x, y, is_nan(x) | less(y, x)); }

fn op_abs(x: T) -> T { return float(size_bits(x)); }
fn op_signum(x: T) -> T { return select(with_sign(T(1), x), x, is_nan(x)); }
fn op_copysign(x: T, y: T) -> T { return with_sign(x, y); }
fn op_sqrt(x: T) -> T { return root(x); }
fn op_to_degrees(x: T) -> T { return x * 57.295779513082320877; }
fn op_to_radians(x: T) -> T { return x * 0.017453292519943295769; }

// The integer toward zero, or the next one.
fn whole(x: T, goes_further: bool) -> T { return with_sign(abs(truncated(x)) + flag(goes_further), x); }
fn excess(x: T) -> T { return abs(x - truncated(x)); }

fn op_trunc(x: T) -> T { return truncated(x); }
fn op_floor(x: T) -> T { return whole(x, x < truncated(x)); }
fn op_ceil(x: T) -> T { return whole(x, x > truncated(x)); }
fn op_round(x: T) -> T { return whole(x, excess(x) >= 0.5); }
fn op_round_ties_even(x: T) -> T { return whole(x, select(excess(x) > 0.5, excess(x) >= 0.5, is_odd(truncated(x)))); }

// Long division, which is exact. WGSL's `%` is not.
fn op_modulo(x: T, y: T) -> T {
    if !is_finite(x) | is_nan(y) | is_zero(y) { return not_a_number(); }
    if size_bits(x) < size_bits(y) { return x; }
    let divisor = split(y);
    var rest = split(x);
    for (; rest.exponent >= divisor.exponent; rest.exponent--) {
        rest.mantissa = 2.0 * (rest.mantissa - select(T(0), divisor.mantissa, rest.mantissa >= divisor.mantissa));
    }
    return with_sign(scaled(rest.mantissa, rest.exponent), x);
}

fn op_rem_euclid(x: T, y: T) -> T {
    let rest = op_modulo(x, y);
    return select(rest, rest + abs(y), less(rest, T(0)));
}

fn op_hypot(x: T, y: T) -> T {
    let larger = float(max(size_bits(x), size_bits(y)));
    let exponent = split(larger).exponent;
    let sides = vec2(scaled(x, -exponent), scaled(y, -exponent));
    let ordinary = scaled(sqrt(sides.x * sides.x + sides.y * sides.y), exponent);
    let unless_infinite = select(ordinary, larger, is_zero(larger) | is_nan(larger));
    return select(unless_infinite, highest(), is_infinite(x) | is_infinite(y));
}
