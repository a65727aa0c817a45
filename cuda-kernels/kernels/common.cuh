// What every kernel uses. No header includes another, so that they can be joined into one text for NVRTC.
//
// A kernel takes one struct whose fields are all 64 bits wide, which the host writes word by word in the same order.
// Every position is 64 bits wide and every kernel loops over its grid, so no size is limited by a launch.

typedef unsigned char u8;
typedef unsigned short u16;
typedef int i32;
typedef unsigned u32;
typedef long long i64;
typedef unsigned long long u64;
typedef float f32;
typedef double f64;

#ifdef __CUDA_ARCH__
// Without this, indexing an array in the struct would copy all of it to local memory.
#define PARAMETERS const __grid_constant__
#define OUT_OF_LINE static __device__ __noinline__
#else
#define PARAMETERS const
#define OUT_OF_LINE static __attribute__((noinline))
#endif
#define DEVICE __device__ __forceinline__

// The entry point `name`, which calls `body` with its struct. A block has at most `threads`. Asking for no more than
// one block to a multiprocessor keeps the compiler from spilling registers to fit two.
#define KERNEL(name, threads, body, ...) \
    extern "C" __global__ void __launch_bounds__(threads, 1) name(PARAMETERS __VA_ARGS__ p) { body(p); }

#define FLOAT_KERNELS(name, threads, Parameters) \
    KERNEL(name##_f32, threads, name<f32>, Parameters<f32>) KERNEL(name##_f64, threads, name<f64>, Parameters<f64>)

#define NUMBER_KERNELS(name, threads, Parameters) \
    FLOAT_KERNELS(name, threads, Parameters) KERNEL(name##_i64, threads, name<i64>, Parameters<i64>)

DEVICE u64 thread_number() { return u64(blockIdx.x) * blockDim.x + threadIdx.x; }
DEVICE u64 thread_count() { return u64(gridDim.x) * blockDim.x; }

#define FOR_EACH(i, count) for (u64 i = thread_number(), end_##i = (count); i < end_##i; i += thread_count())

// Takes the last digit of `flat` in this base.
DEVICE u64 peel(u64& flat, u64 base) {
    const u64 rest = flat / base, digit = flat - rest * base;
    flat = rest;
    return digit;
}

DEVICE u64 lesser(u64 a, u64 b) { return a < b ? a : b; }

DEVICE f32 infinity() { return __uint_as_float(0x7f800000u); }

// A number that may change from step to step. In a captured step it is in memory, so that the graph stays the same.
struct Varying {
    const u64* at;
    u64 inline_bits;
    DEVICE u64 bits() const { return at ? *at : inline_bits; }
    DEVICE f64 real() const { return __longlong_as_double(i64(bits())); }
};

// Where a kernel leaves the first bad value that it meets, for the host's next read.
struct Check {
    u64* record;  // The check's number, the value and its position.
    u64 number;
    DEVICE void fail(i64 value, u64 position) const {
        if (atomicCAS(record, 0ull, number) == 0) record[1] = u64(value), record[2] = position;
    }
};

// The elements that one 16-byte access moves.
template <class T>
struct __align__(16) Pack {
    static constexpr int LANES = 16 / sizeof(T);
    T lane[LANES];
};

// Integers wrap.
template <class T>
DEVICE T plus(T a, T b) { return a + b; }
DEVICE i64 plus(i64 a, i64 b) { return i64(u64(a) + u64(b)); }
