// The statistics of each channel of `[batch, channels, plane]`, and the running ones moved towards them.

struct Parameters { grid: Grid, len: u32, channels: u32, plane: u32, momentum: T, inertia: T }

@group(0) @binding(2) var<storage> x: array<T>;
@group(0) @binding(3) var<storage> old_mean: array<T>;
@group(0) @binding(4) var<storage> old_variance: array<T>;
@group(0) @binding(5) var<storage, read_write> rough_mean: array<T>;
@group(0) @binding(6) var<storage, read_write> rest_of_mean: array<T>;
@group(0) @binding(7) var<storage, read_write> variance: array<T>;
// The means and then the variances, as there is no binding left for each.
@group(0) @binding(8) var<storage, read_write> running: array<T>;

fn element(channel: u32, i: u32) -> T { return x[(i / p.plane * p.channels + channel) * p.plane + i % p.plane]; }

fn moved(old: T, measured: T) -> T { return select(p.inertia * old + p.momentum * measured, old, p.len == 0u); }

fn measure_channels(team: Team) {
    let moments = measure(team, p.len, true);
    if team.first == 0u {
        let channel = team.row;
        rough_mean[channel] = moments.rough_mean;
        rest_of_mean[channel] = moments.rest_of_mean;
        variance[channel] = moments.variance;
        running[channel] = moved(old_mean[channel], moments.rough_mean + moments.rest_of_mean);
        running[p.channels + channel] = moved(old_variance[channel], moments.variance * (T(p.len) / T(p.len - 1u)));
    }
}
