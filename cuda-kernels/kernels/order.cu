// Kernels that depend on the order of an axis: running sums, sorting and sampling.
#include "common.cuh"
#include "team.cuh"

// A thread sums one `span` of the middle axis of `[outer, len, inner]`.
template <class T>
struct Scan {
    const T* x;
    const T* carries;  // The running sums of the spans' totals, or null if there is one span or those are wanted.
    T* sums;
    u64 wants_totals, outer, len, inner, span, spans, descending;
};

template <class T>
DEVICE void scan(const Scan<T>& p) {
    FOR_EACH(task, p.outer * p.spans * p.inner) {
        u64 block = task;
        const u64 column = peel(block, p.inner), span = peel(block, p.spans);
        T sum = p.carries && span > 0 ? p.carries[task - p.inner] : 0;
        for (u64 i = span * p.span; i < lesser((span + 1) * p.span, p.len); ++i) {
            const u64 at = (block * p.len + (p.descending ? p.len - 1 - i : i)) * p.inner + column;
            sum = plus(sum, p.x[at]);
            if (!p.wants_totals) p.sums[at] = sum;
        }
        if (p.wants_totals) p.sums[task] = sum;
    }
}
KERNEL(scan_f64, 256, scan, Scan<f64>)
KERNEL(scan_i64, 256, scan, Scan<i64>)

// One pass of a merge sort of each row's positions. An element finds its place by a search of the neighbouring run.
template <class T>
struct Merge {
    const T* x;
    const u32* runs;  // Null in the first pass.
    u32* merged;
    u64 count, len, run, descending;
};

template <class T>
DEVICE void merge(const Merge<T>& p) {
    FOR_EACH(flat, p.count) {
        const u64 i = flat % p.len, row = flat - i;
        const auto position_at = [&](u64 j) { return p.runs ? p.runs[row + j] : u32(j); };
        const u32 own = position_at(i);
        const T value = p.x[row + own];
        // NaN is the largest, and equals keep their order.
        const auto comes_first = [&](u32 other) {
            const T rival = p.x[row + other];
            const bool below = rival < value || (value != value && rival == rival);
            const bool above = rival > value || (rival != rival && value == value);
            return below || above ? above == bool(p.descending) : other < own;
        };
        const u64 start = i & ~(p.run - 1), neighbour = lesser(start ^ p.run, p.len);
        u64 low = neighbour, high = lesser(neighbour + p.run, p.len);
        while (low < high) {
            const u64 middle = (low + high) / 2;
            if (comes_first(position_at(middle))) low = middle + 1;
            else high = middle;
        }
        p.merged[row + (start & ~p.run) + (i - start) + (low - neighbour)] = own;
    }
}
NUMBER_KERNELS(merge, 256, Merge)

// Each row of weights or logits as odds of at most 1.
struct Odds {
    Teams teams;
    const f64* weights;
    f64* odds;
    u64 width, are_logits;
    Check check;
};

DEVICE void find_odds(const Odds& p) {
    for_each_team(p.teams, [&](Team team) {
        const auto at = [&](u64 i) { return p.weights[team.row * p.width + i]; };
        const f64 top = team.fold<Largest>(p.width, at), bottom = team.fold<Smallest>(p.width, at);
        const f64 least = p.are_logits ? lowest<f64>() : 0;
        const bool is_valid = top > least && top < highest<f64>() && bottom >= least;
        if (!is_valid && team.leads()) p.check.fail(0, team.row);
        team.each(p.width, [&](u64 i) {
            p.odds[team.row * p.width + i] = !is_valid ? 1 : p.are_logits ? exp(at(i) - top) : at(i) / top;
        });
    });
}
KERNEL(odds, 1024, find_odds, Odds)

struct Draw {
    const f64 *odds, *running, *uniform;
    u32* out;
    u64 rows, width;
};

DEVICE void draw_positions(const Draw& p) {
    FOR_EACH(row, p.rows) {
        const f64 *odds = p.odds + row * p.width, *running = p.running + row * p.width;
        const f64 threshold = p.uniform[row] * running[p.width - 1];
        u64 low = 0, high = p.width - 1;
        while (low < high) {
            const u64 middle = (low + high) / 2;
            if (running[middle] <= threshold) low = middle + 1;
            else high = middle;
        }
        // Rounding can land on an entry with no chance.
        while (low > 0 && odds[low] == 0) --low;
        p.out[row] = u32(low);
    }
}
KERNEL(draw, 256, draw_positions, Draw)
