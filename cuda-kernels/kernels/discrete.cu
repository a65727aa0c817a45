// Elementwise kernels on integers and masks.
#include "common.cuh"
#include "element.cuh"

// In the order of the host's `Comparison`, `Logic` and `Arithmetic`.
enum Comparison : u64 { EQUAL, UNEQUAL, LESS, AT_MOST, GREATER, AT_LEAST };
enum Logic : u64 { AND, OR, XOR };
enum Arithmetic : u64 { NEG, ABS, ADD, SUB, MUL, MAXIMUM, MINIMUM, DIV, REM };

template <class Op>
struct Binary {
    Extent extent;
    Operand a, b;
    void* out;
    Op op;
};

template <class T>
DEVICE bool holds(Comparison op, T a, T b) {
    switch (op) {
        case EQUAL: return a == b;
        case UNEQUAL: return a != b;
        case LESS: return a < b;
        case AT_MOST: return a <= b;
        case GREATER: return a > b;
        default: return a >= b;
    }
}

DEVICE u8 combined(Comparison op, Kind kind, u64 a, u64 b) {
    if (kind == F32) return holds(op, decode<f32>(kind, a), decode<f32>(kind, b));
    return kind == F64 ? holds(op, decode<f64>(kind, a), decode<f64>(kind, b)) : holds(op, i64(a), i64(b));
}

DEVICE u8 combined(Logic op, Kind, u64 a, u64 b) { return u8(op == AND ? a & b : op == OR ? a | b : a ^ b); }

// Unsigned, so that overflow wraps. A zero divisor has been reported already.
DEVICE u64 combined(Arithmetic op, Kind, u64 a, u64 b) {
    const i64 x = i64(a), y = i64(b);
    switch (op) {
        case NEG: return 0 - a;
        case ABS: return x < 0 ? 0 - a : a;
        case ADD: return a + b;
        case SUB: return a - b;
        case MUL: return a * b;
        case MAXIMUM: return x > y ? a : b;
        case MINIMUM: return x < y ? a : b;
        case DIV: return y == 0 ? 0 : y == -1 ? 0 - a : u64(x / y);
        default: return y == 0 || y == -1 ? 0 : u64(x % y);
    }
}

template <class Op>
DEVICE void combine(const Binary<Op>& p) {
    FOR_EACH(i, p.extent.count) {
        auto value = combined(p.op, p.a.kind, bits_at(p.extent, p.a, i), bits_at(p.extent, p.b, i));
        static_cast<decltype(value)*>(p.out)[i] = value;
    }
}
KERNEL(compare, 256, combine, Binary<Comparison>)
KERNEL(logic, 256, combine, Binary<Logic>)
KERNEL(arithmetic, 256, combine, Binary<Arithmetic>)

struct Choose {
    Extent extent;
    Operand then, mask, otherwise;
    void* out;
};

DEVICE void choose_elements(const Choose& p) {
    FOR_EACH(i, p.extent.count) {
        const u64 bits = bits_at(p.extent, p.mask, i) ? bits_at(p.extent, p.then, i) : bits_at(p.extent, p.otherwise, i);
        store_bits(p.out, p.then.kind, i, bits);
    }
}
KERNEL(choose, 256, choose_elements, Choose)

// Copies integers as `i64`. One that is not among the `count` from `first`, which wrap, is reported and becomes `first`.
struct Admit {
    Extent extent;
    Operand x;
    i64* out;
    u64 first, count;
    Check check;
};

DEVICE void admit_elements(const Admit& p) {
    FOR_EACH(i, p.extent.count) {
        const i64 value = decode<i64>(p.x.kind, bits_at(p.extent, p.x, i));
        const bool is_inside = u64(value) - p.first < p.count;
        if (!is_inside) p.check.fail(value, i);
        p.out[i] = is_inside ? value : i64(p.first);
    }
}
KERNEL(admit, 256, admit_elements, Admit)
