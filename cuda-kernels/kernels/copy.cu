// Copies between any two layouts and element types, and the sum that gradients meet in.
#include "common.cuh"
#include "element.cuh"
#include "map.cuh"

DEVICE i64 saturated(f64 value, i64 low, i64 high) {
    return value != value ? 0 : value <= f64(low) ? low : value >= f64(high) ? high : i64(value);
}

// Converts as Rust's `as` does. Any number but zero is true.
DEVICE u64 converted(Kind from, Kind to, u64 bits) {
    if (from == to) return bits;
    const bool is_float = from <= F64;
    const i64 integer = decode<i64>(from, bits);
    const f64 real = is_float ? decode_real(from, bits) : f64(integer);
    switch (to) {
        case F64: return encode(to, real);
        case F16: case BF16: case F32: return encode(to, is_float ? f32(real) : f32(integer));
        case BOOL: return real != 0;
        default:
            const i64 high = to == I64 ? 0x7fffffffffffffffll : to == I32 ? 0x7fffffffll : to == U32 ? 0xffffffffll : 0xffll;
            return u64(is_float ? saturated(real, to == I64 || to == I32 ? -high - 1 : 0, high) : integer);
    }
}

struct Copy {
    Extent extent;
    Operand from, to;
};

DEVICE void copy_elements(const Copy& p) {
    FOR_EACH(i, p.extent.count) {
        const u64 bits = converted(p.from.kind, p.to.kind, bits_at(p.extent, p.from, i));
        store_bits(p.to.at, p.to.kind, offset_of(p.extent, p.to, i), bits);
    }
}
KERNEL(copy, 256, copy_elements, Copy)

struct Bytes {
    const u8* from;
    u8* to;
    u64 count;
};

DEVICE void copy_each_byte(const Bytes& p) {
    FOR_EACH(i, p.count) p.to[i] = p.from[i];
}
KERNEL(copy_bytes, 256, copy_each_byte, Bytes)

struct Identity {
    static constexpr int INPUTS = 1, OUTPUTS = 1, READS = 1;
    template <class T>
    static DEVICE void apply(const T* x, T* y) { y[0] = x[0]; }
};
MAP_KERNEL(Identity, f32)
MAP_KERNEL(Identity, f64)

struct Accumulate {
    static constexpr int INPUTS = 2, OUTPUTS = 1, READS = 3;
    template <class T>
    static DEVICE void apply(const T* x, T* y) { y[0] = x[0] + x[1]; }
};
MAP_KERNEL(Accumulate, f32)
MAP_KERNEL(Accumulate, f64)
