// Threads that share one row: part of a warp if rows are short, and a whole block if they are long.

template <class T>
DEVICE T lowest() { return -infinity(); }
template <>
DEVICE i64 lowest() { return -0x7fffffffffffffffll - 1; }

template <class T>
DEVICE T highest() { return infinity(); }
template <>
DEVICE i64 highest() { return 0x7fffffffffffffffll; }

template <class T>
struct Sum {
    static DEVICE T identity() { return 0; }
    static DEVICE T of(T a, T b) { return plus(a, b); }
};

// A NaN wins.
template <class T>
struct Largest {
    static DEVICE T identity() { return lowest<T>(); }
    static DEVICE T of(T a, T b) { return b > a || b != b ? b : a; }
};

template <class T>
struct Smallest {
    static DEVICE T identity() { return highest<T>(); }
    static DEVICE T of(T a, T b) { return b < a || b != b ? b : a; }
};

// Combines the terms `first`, `first + step`, .. below `end` into `total`. It asks for several at once, as one load at
// a time would leave the memory bus mostly idle.
template <class Op, int AT_ONCE, class T, class Term>
DEVICE T fold_terms(T total, u64 first, u64 step, u64 end, Term term) {
    for (; first + (AT_ONCE - 1) * step < end; first += AT_ONCE * step) {
        T terms[AT_ONCE];
#pragma unroll
        for (int i = 0; i < AT_ONCE; ++i) terms[i] = term(first + i * step);
#pragma unroll
        for (int i = 0; i < AT_ONCE; ++i) total = Op::of(total, terms[i]);
    }
#pragma unroll 1
    for (; first < end; first += step) total = Op::of(total, term(first));
    return total;
}

// The rows of a launch. `size` is a power of two: at most 32, or the size of the block.
struct Teams {
    u64 rows, size;
};

struct Team {
    u64 row;
    u32 rank, size;
    // A team past the last row still takes part in every shuffle and barrier, with nothing to add.
    bool has_row;

    DEVICE bool leads() const { return has_row && rank == 0; }

    // Gives each member the combination of every member's value.
    template <template <class> class Op, class T>
    DEVICE T share(T value) const {
        for (u32 step = (size < 32 ? size : 32) / 2; step > 0; step /= 2)
            value = Op<T>::of(value, __shfl_xor_sync(0xffffffffu, value, step));
        if (size <= 32) return value;
        __shared__ T of_warp[32];
        __syncthreads();
        if (rank % 32 == 0) of_warp[rank / 32] = value;
        __syncthreads();
        value = of_warp[0];
        for (u32 warp = 1; warp < size / 32; ++warp) value = Op<T>::of(value, of_warp[warp]);
        return value;
    }

    template <class Visit>
    DEVICE void each(u64 len, Visit visit) const {
#pragma unroll 1
        for (u64 i = has_row ? rank : len; i < len; i += size) visit(i);
    }

    // This member's part of a fold.
    template <template <class> class Op, class Term>
    DEVICE auto fold_own(u64 len, Term term) const {
        using Combine = Op<decltype(term(0))>;
        return fold_terms<Combine, 4>(Combine::identity(), rank, size, has_row ? len : 0, term);
    }

    template <template <class> class Op, class Term>
    DEVICE auto fold(u64 len, Term term) const {
        return share<Op>(fold_own<Op>(len, term));
    }
};

template <class Body>
DEVICE void for_each_team(Teams teams, Body body) {
    const u32 size = u32(teams.size), per_block = blockDim.x / size;
    for (u64 first = u64(blockIdx.x) * per_block; first < teams.rows; first += u64(gridDim.x) * per_block) {
        const u64 row = first + threadIdx.x / size;
        body(Team{row < teams.rows ? row : 0, threadIdx.x % size, size, row < teams.rows});
    }
}
