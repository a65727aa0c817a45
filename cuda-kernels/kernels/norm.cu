// Layer norm and RMS norm over rows, and batch norm over channels.
#include "common.cuh"
#include "team.cuh"

// The mean is in two parts, so that a large offset costs no digits.
template <class T>
struct Moments {
    T rough_mean, rest_of_mean, variance;
    DEVICE T centre(T x) const { return (x - rough_mean) - rest_of_mean; }
    DEVICE T inverse_deviation(f64 eps) const { return 1 / sqrt(variance + T(eps)); }
};

template <class T, class At>
DEVICE Moments<T> measure(Team team, u64 len, bool centred, At at) {
    const T count = T(len > 0 ? len : 1);
    Moments<T> m = {0, 0, 0};
    if (centred) {
        m.rough_mean = team.fold<Sum>(len, at) / count;
        m.rest_of_mean = team.fold<Sum>(len, [&](u64 i) { return at(i) - m.rough_mean; }) / count;
    }
    m.variance = team.fold<Sum>(len, [&](u64 i) { return m.centre(at(i)) * m.centre(at(i)); }) / count;
    return m;
}

template <class T>
struct RowNorm {
    Teams teams;
    u64 width, centred;
    f64 eps;
    const T *x, *weight;
    const T* other;  // The bias, or the cotangent.
    T* out;
    T* weight_terms;  // The backward pass leaves what sums to the weight's gradient here.
};

template <class T>
DEVICE void row_norm(const RowNorm<T>& p) {
    for_each_team(p.teams, [&](Team team) {
        const T* x = p.x + team.row * p.width;
        const Moments<T> m = measure<T>(team, p.width, p.centred, [&](u64 i) { return x[i]; });
        const T inverse = m.inverse_deviation(p.eps);
        team.each(p.width, [&](u64 i) { p.out[team.row * p.width + i] = m.centre(x[i]) * inverse * p.weight[i] + p.other[i]; });
    });
}
FLOAT_KERNELS(row_norm, 1024, RowNorm)

template <class T>
DEVICE void row_norm_backward(const RowNorm<T>& p) {
    for_each_team(p.teams, [&](Team team) {
        const u64 start = team.row * p.width;
        const T *x = p.x + start, *g = p.other + start;
        const Moments<T> m = measure<T>(team, p.width, p.centred, [&](u64 i) { return x[i]; });
        const T inverse = m.inverse_deviation(p.eps);
        const auto normal = [&](u64 i) { return m.centre(x[i]) * inverse; };
        const auto weighted = [&](u64 i) { return g[i] * p.weight[i]; };
        const T level = p.centred ? team.fold<Sum>(p.width, weighted) / T(p.width) : 0;
        const T slope = team.fold<Sum>(p.width, [&](u64 i) { return weighted(i) * normal(i); }) / T(p.width);
        team.each(p.width, [&](u64 i) {
            p.out[start + i] = (weighted(i) - level - normal(i) * slope) * inverse;
            p.weight_terms[start + i] = g[i] * normal(i);
        });
    });
}
FLOAT_KERNELS(row_norm_backward, 1024, RowNorm)

// An array `[batch, channels, plane]`.
struct Channels {
    u64 batch, channels, plane;
    DEVICE u64 len() const { return batch * plane; }
    DEVICE u64 at(u64 channel, u64 i) const {
        const u64 within = peel(i, plane);
        return (i * channels + channel) * plane + within;
    }
};

template <class T>
struct Measure {
    Teams teams;
    Channels sizes;
    const T* x;
    T *rough_mean, *rest_of_mean, *variance;
    f64 momentum;
    const T *old_mean, *old_variance;
    T *running_mean, *running_variance;
};

template <class T>
DEVICE void measure_channels(const Measure<T>& p) {
    for_each_team(p.teams, [&](Team team) {
        const Moments<T> m = measure<T>(team, p.sizes.len(), true, [&](u64 i) { return p.x[p.sizes.at(team.row, i)]; });
        if (!team.leads()) return;
        p.rough_mean[team.row] = m.rough_mean, p.rest_of_mean[team.row] = m.rest_of_mean, p.variance[team.row] = m.variance;
        const f64 count = f64(p.sizes.len());
        const auto moved = [&](f64 old, f64 target) { return T(count == 0 ? old : (1 - p.momentum) * old + p.momentum * target); };
        p.running_mean[team.row] = moved(p.old_mean[team.row], f64(m.rough_mean) + m.rest_of_mean);
        p.running_variance[team.row] = moved(p.old_variance[team.row], m.variance * count / (count - 1));
    });
}
FLOAT_KERNELS(measure_channels, 1024, Measure)

template <class T>
struct Normalised {
    Channels sizes;
    f64 eps;
    const T *x, *rough_mean, *variance;
    const T* rest_of_mean;  // Null unless the statistics are the batch's own.
    const T* weight;        // May be null.
    DEVICE Moments<T> moments(u64 c) const { return {rough_mean[c], rest_of_mean ? rest_of_mean[c] : 0, variance[c]}; }
    DEVICE T scale(u64 c) const { return moments(c).inverse_deviation(eps) * (weight ? weight[c] : 1); }
};

template <class T>
struct BatchNorm {
    Normalised<T> of;
    const T* bias;  // May be null.
    T* out;
};

template <class T>
DEVICE void batch_norm(const BatchNorm<T>& p) {
    FOR_EACH(i, p.of.sizes.len() * p.of.sizes.channels) {
        const u64 c = i / p.of.sizes.plane % p.of.sizes.channels;
        p.out[i] = p.of.moments(c).centre(p.of.x[i]) * p.of.scale(c) + (p.bias ? p.bias[c] : 0);
    }
}
FLOAT_KERNELS(batch_norm, 256, BatchNorm)

template <class T>
struct BatchNormBackward {
    Normalised<T> of;
    Teams teams;
    const T* cotangent;
    T* of_x;  // Null if it is not wanted.
    T *of_mean, *of_variance, *of_weight, *of_bias;
};

template <class T>
DEVICE void batch_norm_backward(const BatchNormBackward<T>& p) {
    for_each_team(p.teams, [&](Team team) {
        const u64 c = team.row, len = p.of.sizes.len();
        const Moments<T> m = p.of.moments(c);
        const T inverse = m.inverse_deviation(p.of.eps), scale = p.of.scale(c);
        const auto given = [&](u64 i) { return p.cotangent[p.of.sizes.at(c, i)]; };
        const auto centred = [&](u64 i) { return m.centre(p.of.x[p.of.sizes.at(c, i)]); };
        const T total = team.fold<Sum>(len, given), moment = team.fold<Sum>(len, [&](u64 i) { return given(i) * centred(i); });
        const T level = total / T(len), slope = moment * inverse * inverse / T(len);
        team.each(p.of_x ? len : 0, [&](u64 i) {
            p.of_x[p.of.sizes.at(c, i)] = (p.of.rest_of_mean ? given(i) - level - centred(i) * slope : given(i)) * scale;
        });
        if (!team.leads()) return;
        p.of_mean[c] = -total * scale, p.of_variance[c] = T(-0.5) * moment * scale * inverse * inverse;
        p.of_weight[c] = moment * inverse, p.of_bias[c] = total;
    });
}
FLOAT_KERNELS(batch_norm_backward, 1024, BatchNormBackward)
