// Softmax, attention weights and cross-entropy, along the last axis.
#include "common.cuh"
#include "element.cuh"
#include "team.cuh"

template <class T>
struct Softmax {
    Teams teams;
    const T* x;
    T* out;
    u64 width, is_logarithm;
};

template <class T>
DEVICE void softmax(const Softmax<T>& p) {
    for_each_team(p.teams, [&](Team team) {
        const T* x = p.x + team.row * p.width;
        const T top = team.fold<Largest>(p.width, [&](u64 i) { return x[i]; });
        const T total = team.fold<Sum>(p.width, [&](u64 i) { return exp(x[i] - top); });
        const T log_total = log(total), share = 1 / total;
        team.each(p.width, [&](u64 i) {
            p.out[team.row * p.width + i] = p.is_logarithm ? (x[i] - top) - log_total : exp(x[i] - top) * share;
        });
    });
}
FLOAT_KERNELS(softmax, 1024, Softmax)

template <class T>
struct SoftmaxBackward {
    Teams teams;
    const T *output, *cotangent;
    T* out;
    u64 width, is_logarithm;
};

template <class T>
DEVICE void softmax_backward(const SoftmaxBackward<T>& p) {
    for_each_team(p.teams, [&](Team team) {
        const T *y = p.output + team.row * p.width, *g = p.cotangent + team.row * p.width;
        const T total = team.fold<Sum>(p.width, [&](u64 i) { return p.is_logarithm ? g[i] : y[i] * g[i]; });
        team.each(p.width, [&](u64 i) {
            p.out[team.row * p.width + i] = p.is_logarithm ? g[i] - exp(y[i]) * total : y[i] * (g[i] - total);
        });
    });
}
FLOAT_KERNELS(softmax_backward, 1024, SoftmaxBackward)

// The softmax of each query's scores up to its last key. A query that sees no key gets zeros.
template <class T>
struct AttentionWeights {
    Teams teams;
    const T* scores;
    T* out;
    u64 queries, keys;
    i64 diagonal;
};

template <class T>
DEVICE void attention_weights(const AttentionWeights<T>& p) {
    for_each_team(p.teams, [&](Team team) {
        const T* x = p.scores + team.row * p.keys;
        const i64 last = i64(team.row % p.queries) + p.diagonal;
        const u64 seen = last < 0 ? 0 : lesser(u64(last) + 1, p.keys);
        const T largest = team.fold<Largest>(seen, [&](u64 i) { return x[i]; });
        const bool is_blind = largest == lowest<T>();
        const T top = is_blind ? 0 : largest;
        const T share = 1 / (team.fold<Sum>(seen, [&](u64 i) { return exp(x[i] - top); }) + is_blind);
        team.each(p.keys, [&](u64 i) { p.out[team.row * p.keys + i] = i < seen ? exp(x[i] - top) * share : 0; });
    });
}
FLOAT_KERNELS(attention_weights, 1024, AttentionWeights)

// One team averages minus the log-probability of each row's label.
template <class T>
struct Surprise {
    Teams teams;
    const T* log_probabilities;
    const i64* labels;
    T* out;
    u64 rows, width;
};

template <class T>
DEVICE void mean_surprise(const Surprise<T>& p) {
    for_each_team(p.teams, [&](Team team) {
        const f64 total = team.fold<Sum>(p.rows, [&](u64 row) { return -f64(p.log_probabilities[row * p.width + p.labels[row]]); });
        if (team.leads()) *p.out = T(total / f64(p.rows));
    });
}
FLOAT_KERNELS(mean_surprise, 1024, Surprise)

template <class T>
struct SurpriseBackward {
    Extent extent;
    Operand cotangent;
    const T* log_probabilities;
    const i64* labels;
    T* out;
    u64 rows, width;
};

template <class T>
DEVICE void mean_surprise_backward(const SurpriseBackward<T>& p) {
    const T weight = decode<T>(p.cotangent.kind, bits_at(p.cotangent, 0)) / T(p.rows);
    FOR_EACH(i, p.rows * p.width) {
        u64 row = i;
        const u64 column = peel(row, p.width);
        const bool is_label = column == u64(p.labels[row]);
        p.out[i] = exp(p.log_probabilities[i]) * weight - (is_label ? weight : 0);
    }
}
FLOAT_KERNELS(mean_surprise_backward, 256, SurpriseBackward)
