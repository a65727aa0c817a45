// Counter-based random numbers. An element depends on a key and its position alone, and is what the CPU would draw.
#include "common.cuh"

// Number `counter` of the SplitMix64 stream that starts at `key` (Steele, Lea and Flood, 2014).
DEVICE u64 random_bits(u64 key, u64 counter) {
    u64 bits = key + (counter + 1) * 0x9e3779b97f4a7c15ull;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9ull;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebull;
    return bits ^ (bits >> 31);
}

template <class T>
struct Dropout {
    const T* x;
    T* out;
    u64 count, threshold;
    f64 scale;
    Varying key;
};

template <class T>
DEVICE void dropout(const Dropout<T>& p) {
    const u64 key = p.key.bits();
    const T scale = T(p.scale);
    FOR_EACH(i, p.count) p.out[i] = random_bits(key, i) >> 11 >= p.threshold ? p.x[i] * scale : 0;
}
FLOAT_KERNELS(dropout, 256, Dropout)

template <class T>
struct Random {
    T* out;
    u64 count, is_normal, digits;
    Varying key;
};

template <class T>
DEVICE void noise(const Random<T>& p) {
    const u64 key = p.key.bits();
    const T unit = T(1) / T(1ull << p.digits);
    const auto uniform = [&](u64 counter) { return T(random_bits(key, counter) >> (64 - p.digits)) * unit; };
    FOR_EACH(i, p.count) {
        // Box and Muller's transform.
        p.out[i] = p.is_normal ? sqrt(-2 * log(1 - uniform(2 * i))) * cos(T(6.283185307179586477) * uniform(2 * i + 1))
                               : uniform(i);
    }
}
FLOAT_KERNELS(noise, 256, Random)
