// Puts what batch norm needs of each channel in one array, which leaves its kernels bindings for their results.

struct Parameters { grid: Grid, has_rest: u32, has_weight: u32, eps: T }

@group(0) @binding(2) var<storage> rough_mean: array<T>;
@group(0) @binding(3) var<storage> rest_of_mean: array<T>;
@group(0) @binding(4) var<storage> variance: array<T>;
@group(0) @binding(5) var<storage> weight: array<T>;
@group(0) @binding(6) var<storage, read_write> out: array<vec4<T>>;

// The fields of a `Channel`.
fn pack_channels(channel: u32) {
    let inverse = 1.0 / root(variance[channel] + p.eps);
    var fields = vec4(rough_mean[channel], T(0), inverse, inverse);
    if p.has_rest != 0u { fields.y = rest_of_mean[channel]; }
    if p.has_weight != 0u { fields.w *= weight[channel]; }
    out[channel] = fields;
}
