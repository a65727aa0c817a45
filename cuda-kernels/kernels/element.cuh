// Arrays whose element type and strides are known at run time.

// In the order of the host's `DType`.
enum Kind : u64 { F16, BF16, F32, F64, I32, I64, U32, U8, BOOL };

constexpr int MAX_RANK = 8;

// The sizes that a kernel runs over. There is at least one axis.
struct Extent {
    u64 count, rank, sizes[MAX_RANK];
};

enum Access : u64 {
    DENSE,    // Row-major, and aligned for packs.
    ROWS,     // Each pack lies in one row, aligned.
    UNIFORM,  // One element throughout.
    REPEATS,  // One element throughout each pack.
    STRIDED,
};

struct Operand {
    void* at;  // Null if `bits` is the one element.
    u64 bits;
    Kind kind;
    Access access;
    u64 strides[MAX_RANK];
};

DEVICE u64 offset_of(const Extent& extent, const u64* strides, u64 flat) {
    u64 offset = 0;
#pragma unroll 1
    for (int axis = int(extent.rank) - 1; axis > 0; --axis) offset += peel(flat, extent.sizes[axis]) * strides[axis];
    return offset + flat * strides[0];
}

DEVICE u64 offset_of(const Extent& extent, const Operand& x, u64 flat) {
    return x.access == DENSE ? flat : x.access == UNIFORM ? 0 : offset_of(extent, x.strides, flat);
}

DEVICE u64 load_bits(const void* at, Kind kind, u64 offset) {
    switch (kind) {
        case U8: case BOOL: return static_cast<const u8*>(at)[offset];
        case F16: case BF16: return static_cast<const u16*>(at)[offset];
        case F64: case I64: return static_cast<const u64*>(at)[offset];
        default: return static_cast<const u32*>(at)[offset];
    }
}

DEVICE void store_bits(void* at, Kind kind, u64 offset, u64 bits) {
    switch (kind) {
        case U8: case BOOL: static_cast<u8*>(at)[offset] = u8(bits); break;
        case F16: case BF16: static_cast<u16*>(at)[offset] = u16(bits); break;
        case F64: case I64: static_cast<u64*>(at)[offset] = bits; break;
        default: static_cast<u32*>(at)[offset] = u32(bits);
    }
}

DEVICE u64 bits_at(const Operand& x, u64 offset) { return x.at ? load_bits(x.at, x.kind, offset) : x.bits; }

DEVICE u64 bits_at(const Extent& extent, const Operand& x, u64 flat) { return bits_at(x, offset_of(extent, x, flat)); }

DEVICE f32 from_f16(u16 bits) {
#ifdef __CUDA_ARCH__
    f32 value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
#else
    return f32(__builtin_bit_cast(_Float16, bits));
#endif
}

DEVICE u16 to_f16(f32 value) {
#ifdef __CUDA_ARCH__
    u16 bits;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
    return bits;
#else
    return __builtin_bit_cast(u16, _Float16(value));
#endif
}

// Rounds to nearest, and to even at a tie. The instruction for this needs sm_80.
DEVICE u16 to_bf16(f32 value) {
    const u32 bits = __float_as_uint(value);
    return u16(value != value ? bits >> 16 | 0x40 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}

// An element as the type that it is computed in: half floats as `f32`, and integers as `i64`.
template <class T>
DEVICE T decode(Kind kind, u64 bits);

template <>
DEVICE f32 decode(Kind kind, u64 bits) {
    return kind == F16 ? from_f16(u16(bits)) : __uint_as_float(kind == BF16 ? u32(bits) << 16 : u32(bits));
}

template <>
DEVICE f64 decode(Kind, u64 bits) {
    return __longlong_as_double(i64(bits));
}

template <>
DEVICE i64 decode(Kind kind, u64 bits) {
    return kind == I32 ? i32(bits) : i64(bits);
}

// Any float.
DEVICE f64 decode_real(Kind kind, u64 bits) { return kind == F64 ? decode<f64>(kind, bits) : decode<f32>(kind, bits); }

DEVICE u64 encode(Kind kind, f32 value) {
    return kind == F16 ? to_f16(value) : kind == BF16 ? to_bf16(value) : __float_as_uint(value);
}

DEVICE u64 encode(Kind, f64 value) { return u64(__double_as_longlong(value)); }
