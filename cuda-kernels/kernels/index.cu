// Reading and adding at checked indices.
#include "common.cuh"
#include "element.cuh"

// The parts are `[outer, len, inner]` and the whole is `[outer, size, inner]`.
struct Addressing {
    const i64* indices;
    u64 per_element;  // Whether each part has its own index, or each entry of the axis has.
    u64 outer, len, size, inner;

    DEVICE u64 index(u64 block, u64 entry, u64 column) const {
        return u64(indices[per_element ? (block * len + entry) * inner + column : entry]);
    }

    DEVICE u64 address(u64 part) const {
        const u64 column = peel(part, inner), entry = peel(part, len);
        return (part * size + index(part, entry, column)) * inner + column;
    }
};

struct Gather {
    Addressing at;
    const void* whole;
    void* parts;
    Kind kind;
};

DEVICE void gather_elements(const Gather& p) {
    FOR_EACH(i, p.at.outer * p.at.len * p.at.inner) {
        store_bits(p.parts, p.kind, i, load_bits(p.whole, p.kind, p.at.address(i)));
    }
}
KERNEL(gather, 256, gather_elements, Gather)

template <class T>
struct Scatter {
    Addressing at;
    const T* parts;
    T* whole;
    u64 owners;  // A power of two.
};

template <class T>
DEVICE void add_atomically(T* sum, T part) { atomicAdd(sum, part); }
DEVICE void add_atomically(i64* sum, i64 part) { atomicAdd(reinterpret_cast<u64*>(sum), u64(part)); }

template <class T>
DEVICE void scatter_unordered(const Scatter<T>& p) {
    FOR_EACH(i, p.at.outer * p.at.len * p.at.inner) add_atomically(p.whole + p.at.address(i), p.parts[i]);
}
NUMBER_KERNELS(scatter_unordered, 256, Scatter)

// Each sum belongs to one thread, which adds in the order of the parts. So every run gives the same bits.
template <class T>
DEVICE void scatter_ordered(const Scatter<T>& p) {
    FOR_EACH(task, p.at.outer * p.owners * p.at.inner) {
        u64 block = task;
        const u64 column = peel(block, p.at.inner), owner = peel(block, p.owners);
        for (u64 entry = 0; entry < p.at.len; ++entry) {
            const u64 index = p.at.index(block, entry, column);
            if ((index & (p.owners - 1)) != owner) continue;
            T& sum = p.whole[(block * p.at.size + index) * p.at.inner + column];
            sum = plus(sum, p.parts[(block * p.at.len + entry) * p.at.inner + column]);
        }
    }
}
NUMBER_KERNELS(scatter_ordered, 256, Scatter)
