// Kernels over the planes of images: the two halves of a convolution, pooling and interpolation.
// Each result has one thread, so nothing is added atomically.
#include "common.cuh"

// Tap `k` of output `i` reads input `i * stride + k * dilation - padding`.
struct Sweep {
    u64 input, output, kernel, stride, padding, dilation;

    // At least `input` if the tap lies in the padding.
    DEVICE u64 input_of(u64 i, u64 tap) const { return i * stride + tap * dilation - padding; }

    // At least `output` if no output reads this input with this tap.
    DEVICE u64 output_of(u64 i, u64 tap) const {
        if (i + padding < tap * dilation) return output;
        const u64 start = i + padding - tap * dilation;
        return stride == 1 ? start : start % stride == 0 ? start / stride : output;
    }
};

// Relates images to their windows, which are `[planes, taps down, taps across, outputs down, outputs across]`.
template <class T>
struct Unfold {
    const T* from;
    T* to;
    u64 planes;
    Sweep down, across;
};

template <class T>
DEVICE void unfold(const Unfold<T>& p) {
    const u64 outputs = p.down.output * p.across.output;
    FOR_EACH(i, p.planes * outputs) {
        u64 plane = i;
        const u64 x = peel(plane, p.across.output), y = peel(plane, p.down.output);
        T* to = p.to + plane * p.down.kernel * p.across.kernel * outputs + y * p.across.output + x;
        for (u64 ky = 0; ky < p.down.kernel; ++ky)
            for (u64 kx = 0; kx < p.across.kernel; ++kx, to += outputs) {
                const u64 row = p.down.input_of(y, ky), column = p.across.input_of(x, kx);
                const bool is_inside = row < p.down.input && column < p.across.input;
                *to = is_inside ? p.from[(plane * p.down.input + row) * p.across.input + column] : 0;
            }
    }
}
FLOAT_KERNELS(unfold, 256, Unfold)

// The transpose of `unfold`.
template <class T>
DEVICE void fold(const Unfold<T>& p) {
    FOR_EACH(i, p.planes * p.down.input * p.across.input) {
        u64 plane = i;
        const u64 column = peel(plane, p.across.input), row = peel(plane, p.down.input);
        T sum = 0;
        for (u64 ky = 0; ky < p.down.kernel; ++ky) {
            const u64 y = p.down.output_of(row, ky);
            for (u64 kx = 0; kx < p.across.kernel && y < p.down.output; ++kx) {
                const u64 x = p.across.output_of(column, kx), tap = (plane * p.down.kernel + ky) * p.across.kernel + kx;
                if (x < p.across.output) sum += p.from[(tap * p.down.output + y) * p.across.output + x];
            }
        }
        p.to[i] = sum;
    }
}
FLOAT_KERNELS(fold, 256, Unfold)

struct Term {
    u64 source;
    f64 weight;
};

// For each result along one axis, the entries of the source that it is made of. The host works these out.
struct Terms {
    const u64* table;  // Where each result's terms start, where the last ones end, and then the terms.
    u64 sources, results;
    DEVICE const Term* begin(u64 i) const { return reinterpret_cast<const Term*>(table + results + 1) + table[i]; }
};

template <class T>
struct Planes {
    const T* from;
    T* to;
    u32* winners;
    u64 planes;
    Terms down, across;

    DEVICE u64 count() const { return planes * down.results * across.results; }

    // Visits each source of a result, with the start of its plane, its place there and its weight.
    template <class Visit>
    DEVICE void each_source(u64 result, Visit visit) const {
        const u64 x = peel(result, across.results), y = peel(result, down.results);
        const Term *last_row = down.begin(y + 1), *first_column = across.begin(x), *last_column = across.begin(x + 1);
        for (const Term* row = down.begin(y); row < last_row; ++row)
            for (const Term* column = first_column; column < last_column; ++column)
                visit(result * down.sources * across.sources, row->source * across.sources + column->source,
                      row->weight * column->weight);
    }
};

template <class T>
DEVICE void resample(const Planes<T>& p) {
    FOR_EACH(i, p.count()) {
        f64 sum = 0;
        p.each_source(i, [&](u64 plane, u64 place, f64 weight) { sum += weight * p.from[plane + place]; });
        p.to[i] = T(sum);
    }
}
FLOAT_KERNELS(resample, 256, Planes)

// The winner of a window that lies wholly in the padding.
constexpr u32 NOWHERE = 0xffffffffu;

// The first of equals wins, and the last NaN beats them all.
template <class T>
DEVICE void max_pool(const Planes<T>& p) {
    FOR_EACH(i, p.count()) {
        T best = -infinity();
        u32 winner = NOWHERE;
        p.each_source(i, [&](u64 plane, u64 place, f64) {
            const T value = p.from[plane + place];
            if (winner == NOWHERE || value > best || value != value) best = value, winner = u32(place);
        });
        p.to[i] = best, p.winners[i] = winner;
    }
}
FLOAT_KERNELS(max_pool, 256, Planes)

template <class T>
struct Winners {
    const T* from;
    T* to;
    const u32* winners;
    u64 count, plane, pooled;
};

template <class T>
DEVICE void take_winners(const Winners<T>& p) {
    FOR_EACH(i, p.count) p.to[i] = p.winners[i] == NOWHERE ? 0 : p.from[i / p.pooled * p.plane + p.winners[i]];
}
FLOAT_KERNELS(take_winners, 256, Winners)

// The terms are transposed: an input's sources are the windows that cover it.
template <class T>
DEVICE void add_at_winners(const Planes<T>& p) {
    FOR_EACH(i, p.count()) {
        const u32 own = u32(i % (p.down.results * p.across.results));
        T sum = 0;
        p.each_source(i, [&](u64 plane, u64 place, f64) {
            if (p.winners[plane + place] == own) sum += p.from[plane + place];
        });
        p.to[i] = sum;
    }
}
FLOAT_KERNELS(add_at_winners, 256, Planes)
