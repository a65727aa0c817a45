// Reductions of the middle axis of `[outer, len, inner]`. Each `span` of the axis gives one result, and the host
// reduces those again. Nothing is added atomically, so every run gives the same bits.
#include "common.cuh"
#include "team.cuh"

// In the order of the host's `Reduction`.
enum Reduction : u64 { SUM, MAX, MIN };

template <class T>
struct Reduce {
    const T* x;
    T* out;
    u64 outer, len, inner, span, spans;
    Reduction reduction;
    u64 abreast;  // The threads that share a row, or the columns that a block takes.
    u64 is_packed;
};

template <class T, template <class> class Op>
DEVICE void fold_rows(const Reduce<T>& p) {
    for_each_team({p.outer * p.spans, p.abreast}, [&](Team team) {
        u64 row = team.row;
        const u64 start = peel(row, p.spans) * p.span, len = lesser(p.span, p.len - start);
        const T* x = p.x + row * p.len + start;
        const auto of_pack = [&](u64 i) {
            const Pack<T> pack = reinterpret_cast<const Pack<T>*>(x)[i];
            T total = pack.lane[0];
#pragma unroll
            for (int lane = 1; lane < Pack<T>::LANES; ++lane) total = Op<T>::of(total, pack.lane[lane]);
            return total;
        };
        const u64 packs = p.is_packed ? len / Pack<T>::LANES : 0, packed = packs * Pack<T>::LANES;
        const T rest = team.fold_own<Op>(len - packed, [&](u64 i) { return x[packed + i]; });
        const T total = team.share<Op>(Op<T>::of(team.fold_own<Op>(packs, of_pack), rest));
        if (team.leads()) p.out[team.row] = total;
    });
}

// Neighbouring threads read neighbouring columns, and the rest of the block shares the depth.
template <class T, template <class> class Op>
DEVICE void fold_columns(const Reduce<T>& p) {
    __shared__ T totals[256];
    const u32 abreast = u32(p.abreast), depth = blockDim.x / abreast, level = threadIdx.x / abreast;
    const u64 tiles = (p.inner + abreast - 1) / abreast;
    for (u64 task = blockIdx.x; task < p.outer * p.spans * tiles; task += gridDim.x) {
        u64 row = task;
        const u64 column = peel(row, tiles) * abreast + threadIdx.x % abreast, result = row;
        const u64 start = peel(row, p.spans) * p.span, len = column < p.inner ? lesser(p.span, p.len - start) : 0;
        const auto term = [&](u64 i) { return p.x[(row * p.len + start + i) * p.inner + column]; };
        T total = fold_terms<Op<T>, 8>(Op<T>::identity(), level, depth, len, term);
        if (depth > 1) {
            __syncthreads();
            totals[threadIdx.x] = total;
            __syncthreads();
        }
        if (level > 0 || column >= p.inner) continue;
        for (u32 other = 1; other < depth; ++other) total = Op<T>::of(total, totals[other * abreast + threadIdx.x]);
        p.out[result * p.inner + column] = total;
    }
}

#define BY_REDUCTION(name, fold)                           \
    template <class T>                                     \
    DEVICE void name(const Reduce<T>& p) {                 \
        if (p.reduction == SUM) fold<T, Sum>(p);           \
        else if (p.reduction == MAX) fold<T, Largest>(p);  \
        else fold<T, Smallest>(p);                         \
    }
BY_REDUCTION(reduce_rows, fold_rows)
BY_REDUCTION(reduce_columns, fold_columns)
NUMBER_KERNELS(reduce_rows, 1024, Reduce)
NUMBER_KERNELS(reduce_columns, 256, Reduce)

template <class T>
struct Position {
    Teams teams;
    const T* x;
    u32* out;
    u64 len, inner, largest;
};

// The first position of the largest or smallest element.
template <class T>
DEVICE void position(const Position<T>& p) {
    for_each_team(p.teams, [&](Team team) {
        u64 block = team.row;
        const u64 column = peel(block, p.inner);
        const auto at = [&](u64 i) { return p.x[(block * p.len + i) * p.inner + column]; };
        const T best = p.largest ? team.fold<Largest>(p.len, at) : team.fold<Smallest>(p.len, at);
        const i64 first = team.fold<Smallest>(p.len, [&](u64 i) { return i64(at(i) == best || at(i) != at(i) ? i : p.len); });
        if (team.leads()) p.out[team.row] = u32(first);
    });
}
NUMBER_KERNELS(position, 1024, Position)
