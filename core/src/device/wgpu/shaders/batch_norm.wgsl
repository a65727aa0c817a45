// Batch norm of `[batch, channels, plane]`.

struct Parameters {
    grid: Grid,
    len: u32,
    channels: u32,
    plane: u32,
    // Whether there is a bias, or for the backward pass an `out`.
    has_option: u32,
    has_own_statistics: u32,
}

struct Channel { rough_mean: T, rest_of_mean: T, inverse_deviation: T, scale: T }

@group(0) @binding(2) var<storage> x: array<T>;
@group(0) @binding(3) var<storage> packed_channels: array<Channel>;
// The bias, or the cotangent.
@group(0) @binding(4) var<storage> other: array<T>;
@group(0) @binding(5) var<storage, read_write> out: array<T>;
// The gradients of the means, the variances, the weights and the biases.
@group(0) @binding(6) var<storage, read_write> vectors: array<T>;

fn centred(channel: Channel, at: u32) -> T { return rounded(x[at] - channel.rough_mean) - channel.rest_of_mean; }

fn batch_norm(i: u32) {
    let number = i / p.plane % p.channels;
    var y = centred(packed_channels[number], i) * packed_channels[number].scale;
    if p.has_option != 0u { y += other[number]; }
    out[i] = y;
}

fn place_of(channel: u32, i: u32) -> u32 { return (i / p.plane * p.channels + channel) * p.plane + i % p.plane; }

fn batch_norm_backward(team: Team) {
    let channel = packed_channels[team.row];
    let inverse = channel.inverse_deviation;
    var totals = vec2<T>();
    for (var i = team.first; i < p.len; i += team.size) {
        let at = place_of(team.row, i);
        totals += other[at] * vec2(T(1), centred(channel, at));
    }
    let total = share(team, SUM, totals.x);
    let moment = share(team, SUM, totals.y);
    let slope = moment * inverse * inverse / T(p.len);
    for (var i = team.first; i < p.len * p.has_option; i += team.size) {
        let at = place_of(team.row, i);
        let shared_part = select(T(0), total / T(p.len) + centred(channel, at) * slope, p.has_own_statistics != 0u);
        out[at] = (other[at] - shared_part) * channel.scale;
    }
    if team.first == 0u {
        vectors[team.row] = -total * channel.scale;
        vectors[p.channels + team.row] = -0.5 * moment * channel.scale * inverse * inverse;
        vectors[2u * p.channels + team.row] = moment * inverse;
        vectors[3u * p.channels + team.row] = total;
    }
}
