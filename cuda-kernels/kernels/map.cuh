// Runs a formula over operands that broadcast. A thread takes one pack of each, so plain arrays move 16 bytes at a time.
//
// A formula is a struct with the counts `INPUTS` and `OUTPUTS`, the mask `READS` of the inputs that it uses, and `apply`.

template <int INPUTS, int OUTPUTS>
struct Map {
    Extent extent;
    Kind kind;  // Of the outputs, which are new and row-major.
    Operand inputs[INPUTS];
    void* outputs[OUTPUTS];  // Null if it is not wanted.
};

template <class T>
constexpr Kind NATIVE = sizeof(T) == 4 ? F32 : F64;

struct __align__(8) HalfPack {
    u16 lane[4];
};

// These two are out of line because there are hundreds of kernels, and the driver compiles each.
template <class T>
OUT_OF_LINE Pack<T> load_any(const Extent& extent, const Operand& x, u64 first) {
    Pack<T> pack;
    const u64 offset = offset_of(extent, x, first);
    const bool is_whole = x.access <= ROWS && first + pack.LANES <= extent.count;
    if (is_whole && x.kind == NATIVE<T>) return *reinterpret_cast<const Pack<T>*>(static_cast<const T*>(x.at) + offset);
    if (is_whole) {
        const HalfPack halves = *reinterpret_cast<const HalfPack*>(static_cast<const u16*>(x.at) + offset);
#pragma unroll
        for (int i = 0; i < pack.LANES; ++i) pack.lane[i] = decode<T>(x.kind, halves.lane[i]);
        return pack;
    }
    pack.lane[0] = decode<T>(x.kind, bits_at(x, offset));
#pragma unroll
    for (int i = 1; i < pack.LANES; ++i) {
        const bool repeats = x.access == UNIFORM || x.access == REPEATS || first + i >= extent.count;
        pack.lane[i] = repeats ? pack.lane[0] : decode<T>(x.kind, bits_at(extent, x, first + i));
    }
    return pack;
}

template <class T>
OUT_OF_LINE void store_any(void* at, Kind kind, u64 first, u64 count, Pack<T> pack) {
    if (kind != NATIVE<T> && first + pack.LANES <= count) {
        HalfPack halves = {};
#pragma unroll
        for (int i = 0; i < pack.LANES; ++i) halves.lane[i] = u16(encode(kind, pack.lane[i]));
        *reinterpret_cast<HalfPack*>(static_cast<u16*>(at) + first) = halves;
        return;
    }
#pragma unroll
    for (int i = 0; i < pack.LANES; ++i)
        if (first + i < count) store_bits(at, kind, first + i, encode(kind, pack.lane[i]));
}

template <class T, class F>
DEVICE void map(const Map<F::INPUTS, F::OUTPUTS>& p) {
    constexpr int LANES = Pack<T>::LANES;
#pragma unroll 1
    FOR_EACH(pack, (p.extent.count + LANES - 1) / LANES) {
        const u64 first = pack * LANES;
        const bool is_whole = first + LANES <= p.extent.count;
        Pack<T> inputs[F::INPUTS] = {}, outputs[F::OUTPUTS];
#pragma unroll
        for (int n = 0; n < F::INPUTS; ++n) {
            const Operand& x = p.inputs[n];
            if (!(F::READS >> n & 1)) continue;
            const bool is_plain = is_whole && x.access == DENSE && x.kind == NATIVE<T>;
            inputs[n] = is_plain ? static_cast<const Pack<T>*>(x.at)[pack] : load_any<T>(p.extent, x, first);
        }
#pragma unroll
        for (int i = 0; i < LANES; ++i) {
            T x[F::INPUTS], y[F::OUTPUTS];
#pragma unroll
            for (int n = 0; n < F::INPUTS; ++n) x[n] = inputs[n].lane[i];
            F::apply(x, y);
#pragma unroll
            for (int n = 0; n < F::OUTPUTS; ++n) outputs[n].lane[i] = y[n];
        }
#pragma unroll
        for (int n = 0; n < F::OUTPUTS; ++n) {
            if (!p.outputs[n]) continue;
            if (is_whole && p.kind == NATIVE<T>) static_cast<Pack<T>*>(p.outputs[n])[pack] = outputs[n];
            else store_any(p.outputs[n], p.kind, first, p.extent.count, outputs[n]);
        }
    }
}

#define MAP_KERNEL(F, T) KERNEL(F##_##T, 256, (map<T, F>), Map<F::INPUTS, F::OUTPUTS>)
