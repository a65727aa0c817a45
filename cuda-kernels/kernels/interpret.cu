// Runs a user's formula in one kernel where NVRTC is not there to compile it.
#include "common.cuh"
#include "element.cuh"
#include "primitives.cuh"
#include "table.cuh"

constexpr u32 MAX_OPERANDS = 16, NEAR_REGISTERS = 32;

// The codes after these are those of `EACH_PRIMITIVE`.
enum Code : u32 { LOAD, CONSTANT, STORE, FIRST_PRIMITIVE };

// `LOAD` and `STORE` have the operand's number in `a`, and `CONSTANT` has an `f64` in `a` and `b`.
struct Instruction {
    u32 code, target, a, b, c;
};

template <class T>
struct Interpret {
    Extent extent;
    Kind kind;
    Operand inputs[MAX_OPERANDS];
    void* outputs[MAX_OPERANDS];
    const Instruction* program;
    u64 len;
    T* far_registers;  // For each register past the near ones, one element per thread.
};

template <class T>
DEVICE void interpret(const Interpret<T>& p) {
    T near_registers[NEAR_REGISTERS] = {};
    const auto far = [&](u32 r) -> T& { return p.far_registers[(r - NEAR_REGISTERS) * thread_count() + thread_number()]; };
    const auto read = [&](u32 r) { return r < NEAR_REGISTERS ? near_registers[r] : far(r); };
    FOR_EACH(i, p.extent.count) {
        for (u64 line = 0; line < p.len; ++line) {
            const Instruction step = p.program[line];
            T value = 0;
            switch (step.code) {
                case LOAD: value = decode<T>(p.inputs[step.a].kind, bits_at(p.extent, p.inputs[step.a], i)); break;
                case CONSTANT: value = T(decode<f64>(F64, u64(step.b) << 32 | step.a)); break;
                case STORE:
                    if (p.outputs[step.a]) store_bits(p.outputs[step.a], p.kind, i, encode(p.kind, read(step.target)));
                    continue;
#define OPERANDS_1 read(step.a)
#define OPERANDS_2 OPERANDS_1, read(step.b)
#define OPERANDS_3 OPERANDS_2, read(step.c)
#define CASE(number, name, arity) case FIRST_PRIMITIVE + number: value = op_##name(OPERANDS_##arity); break;
                EACH_PRIMITIVE(CASE)
            }
            if (step.target < NEAR_REGISTERS) near_registers[step.target] = value;
            else far(step.target) = value;
        }
    }
}
FLOAT_KERNELS(interpret, 256, Interpret)
