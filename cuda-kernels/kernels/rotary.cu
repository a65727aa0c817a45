// Rotary position embedding.
#include "common.cuh"

template <class T>
struct Rotary {
    const T* x;
    T* out;
    u64 rows, time, pairs, interleaved;
    f64 base, direction;
    Varying first_position;
};

// Angles grow with the position, so they are `f64`. A thread turns one pair of one position in a run of sequences.
template <class T>
DEVICE void rotary(const Rotary<T>& p) {
    constexpr u64 RUN = 16;
    const u64 sequences = p.rows / p.time, gap = p.interleaved ? 1 : p.pairs;
    FOR_EACH(task, (sequences + RUN - 1) / RUN * p.time * p.pairs) {
        u64 run = task;
        const u64 pair = peel(run, p.pairs), t = peel(run, p.time);
        const f64 angle = p.direction * (p.first_position.real() + f64(t)) * pow(p.base, -f64(pair) / f64(p.pairs));
        const T sine = T(sin(angle)), cosine = T(cos(angle));
        for (u64 sequence = run * RUN; sequence < lesser((run + 1) * RUN, sequences); ++sequence) {
            const u64 a = (sequence * p.time + t) * 2 * p.pairs + (p.interleaved ? 2 * pair : pair), b = a + gap;
            p.out[a] = p.x[a] * cosine - p.x[b] * sine, p.out[b] = p.x[a] * sine + p.x[b] * cosine;
        }
    }
}
FLOAT_KERNELS(rotary, 256, Rotary)
