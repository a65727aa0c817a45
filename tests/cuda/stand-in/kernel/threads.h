// CUDA's barriers, warp intrinsics and atomics. The line of a call tells one barrier from another.
#pragma once

#define STAND_IN_LINE int line = __builtin_LINE()

inline void __syncthreads(STAND_IN_LINE) { stand_in::meet_block(line, false); }
inline int __syncthreads_count(int vote, STAND_IN_LINE) { return stand_in::meet_block(line, vote); }
inline int __syncthreads_or(int vote, STAND_IN_LINE) { return stand_in::meet_block(line, vote) != 0; }
inline int __syncthreads_and(int vote, STAND_IN_LINE) { return stand_in::meet_block(line, !vote) == 0; }
inline void __syncwarp(unsigned mask = ~0u, STAND_IN_LINE) { stand_in::sync_warp(line, mask); }
inline void __threadfence() { stand_in::fence(); }

inline unsigned __ballot_sync(unsigned mask, int vote, STAND_IN_LINE) { return stand_in::ballot(line, mask, vote); }
inline int __any_sync(unsigned mask, int vote, STAND_IN_LINE) { return stand_in::ballot(line, mask, vote) != 0; }
inline int __all_sync(unsigned mask, int vote, STAND_IN_LINE) { return stand_in::ballot(line, mask, !vote) == 0; }

// `source` is an expression of the caller's lane `me`, and of `first`, the lane that starts its group of `width`.
#define STAND_IN_SHUFFLE(name, source)                                                             \
    template <class T> auto name(unsigned mask, T value, unsigned by, unsigned width = 32, STAND_IN_LINE) { \
        union { unsigned long long bits; decltype(+value) number; } offer{0};                      \
        offer.number = value;                                                                      \
        const unsigned me = stand_in::lane(), first = me & ~(width - 1);                           \
        offer.bits = stand_in::shuffle(line, mask, offer.bits, source);                            \
        return offer.number;                                                                       \
    }
STAND_IN_SHUFFLE(__shfl_sync, first + by % width)
STAND_IN_SHUFFLE(__shfl_up_sync, me >= first + by ? me - by : me)
STAND_IN_SHUFFLE(__shfl_down_sync, me + by < first + width ? me + by : me)
STAND_IN_SHUFFLE(__shfl_xor_sync, (me ^ by) < first + width ? me ^ by : me)

// Threads switch only at barriers, so a plain update is atomic. It is left uninstrumented, since it is no race.
#define STAND_IN_ATOMIC(T, name, updated, ...)                                                           \
    __attribute__((no_sanitize("thread", "undefined"), noinline)) inline T name(T* address, __VA_ARGS__) { \
        stand_in::check_atomic(address, sizeof(T));                                                      \
        const T old = *address;                                                                          \
        *address = updated;                                                                              \
        return old;                                                                                      \
    }
#define STAND_IN_ORDER_ATOMICS(T)                                     \
    STAND_IN_ATOMIC(T, atomicMin, value < old ? value : old, T value) \
    STAND_IN_ATOMIC(T, atomicMax, value > old ? value : old, T value)
#define STAND_IN_INTEGER_ATOMICS(T)                     \
    STAND_IN_ORDER_ATOMICS(T)                           \
    STAND_IN_ATOMIC(T, atomicAdd, old + value, T value) \
    STAND_IN_ATOMIC(T, atomicOr, old | value, T value)  \
    STAND_IN_ATOMIC(T, atomicAnd, old & value, T value) \
    STAND_IN_ATOMIC(T, atomicExch, value, T value)      \
    STAND_IN_ATOMIC(T, atomicCAS, old == expected ? value : old, T expected, T value)
STAND_IN_INTEGER_ATOMICS(int)
STAND_IN_INTEGER_ATOMICS(unsigned)
STAND_IN_INTEGER_ATOMICS(unsigned long long)
STAND_IN_ORDER_ATOMICS(long long)
STAND_IN_ATOMIC(unsigned short, atomicCAS, old == expected ? value : old, unsigned short expected, unsigned short value)
STAND_IN_ATOMIC(unsigned, atomicInc, old >= limit ? 0 : old + 1, unsigned limit)
STAND_IN_ATOMIC(double, atomicAdd, old + value, double value)

// PTX's `atom.add.f32` flushes subnormal inputs and results to zero in global memory.
#define STAND_IN_FLUSH(x) (__builtin_fabsf(x) < __FLT_MIN__ ? __builtin_copysignf(0, x) : (x))
STAND_IN_ATOMIC(float, atomicAdd, STAND_IN_FLUSH(STAND_IN_FLUSH(old) + STAND_IN_FLUSH(value)), float value)
