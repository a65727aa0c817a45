// Lets g++ compile CUDA kernel source. Like NVRTC, it offers no system header.
#pragma once
#include "abi.h"

typedef unsigned long size_t;
typedef long ptrdiff_t;

// Flattened, because g++ does not instrument a struct that a call reads or returns through a pointer.
#define __global__ __attribute__((flatten, noinline))
#define __device__
#define __host__
#define __constant__
#define __grid_constant__
#define __shared__ static  // Sound because one block runs at a time.
#define __forceinline__ inline
#define __noinline__ __attribute__((noinline))
#define __launch_bounds__(...)  // The driver reads it from the PTX.
#define __align__(n) __attribute__((aligned(n)))
#define __restrict__  // g++ would keep a value across a barrier.

// Constant for any one thread: the driver sets them whenever it switches threads.
extern "C" const uint3 threadIdx, blockIdx, blockDim, gridDim;
constexpr int warpSize = 32;

#define STAND_IN_VECTORS(name, T)                                                  \
    struct alignas(2 * sizeof(T)) name##2 { T x, y; };                             \
    struct alignas(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; };  \
    inline name##2 make_##name##2(T x, T y) { return {x, y}; }                     \
    inline name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
STAND_IN_VECTORS(float, float)
STAND_IN_VECTORS(double, double)
STAND_IN_VECTORS(int, int)
STAND_IN_VECTORS(uint, unsigned)
STAND_IN_VECTORS(uchar, unsigned char)
STAND_IN_VECTORS(ushort, unsigned short)
STAND_IN_VECTORS(longlong, long long)
STAND_IN_VECTORS(ulonglong, unsigned long long)

#include "numbers.h"
#include "threads.h"

template <class T> T __ldg(const T* address) { return *address; }
template <class T> T __ldcg(const T* address) { return *address; }
[[noreturn]] inline void __trap() { stand_in::trap(); }

extern "C" __attribute__((visibility("hidden"))) const char __ehdr_start[], __bss_start[], _end[];

namespace stand_in {

template <auto kernel, class Parameter>
__attribute__((no_sanitize("thread", "undefined"))) void call(const void* parameter) {
    kernel(*static_cast<const Parameter*>(parameter));
}

template <auto kernel, class Parameter>
constexpr Kernel describe(void (*)(Parameter)) {
    return {call<kernel, Parameter>, sizeof(Parameter), __ehdr_start, __bss_start, _end};
}

}  // namespace stand_in

#define STAND_IN_EXPORT(name)                                                                       \
    extern "C" __attribute__((visibility("default"))) constexpr stand_in::Kernel stand_in_kernel_##name = \
        stand_in::describe<name>(name);
