// The optimisers' updates, each one pass over a parameter, its gradient and its state.

struct Parameters {
    grid: Grid,
    // Where the parameter and each part of the state start in their buffers.
    offsets: vec4<u32>,
    // How many parts the state has.
    parts: u32,
    // Nesterov's momentum for SGD, and centring for RMSprop.
    is_variant: u32,
    rate: T,
    weight_decay: T,
    eps: T,
    // For Adam, `1 - beta1`.
    momentum: T,
    // The shares of the old and of the new square in their average.
    keep: T,
    take: T,
    spread: T,
    shrink: T,
}

@group(0) @binding(2) var<storage> gradient: array<T>;
@group(0) @binding(3) var<storage, read_write> param: array<T>;
@group(0) @binding(4) var<storage, read_write> first: array<T>;
@group(0) @binding(5) var<storage, read_write> second: array<T>;
@group(0) @binding(6) var<storage, read_write> third: array<T>;

// After a bad index the gradient is wrong, so the parameter stays as it is.
fn has_fault() -> bool { return atomicLoad(&record.is_set) != 0u; }

// With no decay, an infinite parameter does not make its gradient NaN.
fn decayed(i: u32) -> T {
    return select(gradient[i] + p.weight_decay * param[p.offsets.x + i], gradient[i], is_zero(p.weight_decay));
}

fn sgd(i: u32) {
    if has_fault() { return; }
    let at = p.offsets + i;
    var direction = decayed(i);
    if p.parts > 0u {
        let velocity = first[at.y] * p.momentum + direction;
        first[at.y] = velocity;
        direction = select(velocity, direction + p.momentum * velocity, p.is_variant != 0u);
    }
    param[at.x] -= p.rate * direction;
}

fn adam(i: u32) {
    if has_fault() { return; }
    let at = p.offsets + i;
    let g = decayed(i);
    let mean = first[at.y] + (g - first[at.y]) * p.momentum;
    let square = second[at.z] * p.keep + g * g * p.take;
    first[at.y] = mean;
    second[at.z] = square;
    param[at.x] = param[at.x] * p.shrink - p.rate * mean / (root(square) * p.spread + p.eps);
}

fn rms_prop(i: u32) {
    if has_fault() { return; }
    let at = p.offsets + i;
    let g = decayed(i);
    var variance = first[at.y] * p.keep + g * g * p.take;
    first[at.y] = variance;
    if p.is_variant != 0u {
        let mean = second[at.z] + (g - second[at.z]) * p.take;
        second[at.z] = mean;
        variance -= mean * mean;
    }
    // Rounding can take a variance just below zero.
    var direction = g / (root(select(variance, T(0), less(variance, T(0)))) + p.eps);
    if p.parts == 3u {
        direction += third[at.w] * p.momentum;
        third[at.w] = direction;
    } else if p.parts == 2u + p.is_variant {
        direction += second[at.z] * p.momentum;
        second[at.z] = direction;
    }
    param[at.x] -= p.rate * direction;
}
