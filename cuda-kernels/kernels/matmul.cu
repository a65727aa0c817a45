// The matrix product for a machine with no cuBLAS. A block makes one tile, from slabs that it stages in shared memory.
#include "common.cuh"
#include "element.cuh"

constexpr int TILE = 64, SLAB = 16, SIDE = 16, OWN = TILE / SIDE;

// How far apart a matrix's neighbours lie: along the result's axis, and along the other.
struct Steps {
    u64 outer, inner;
};

// The operands are the first elements of each matrix of the batch.
template <class T>
struct Matmul {
    Extent batch;
    Operand left, right, bias;
    Steps left_steps, right_steps, bias_steps;
    void* out;
    u64 rows, depth, columns;
};

// Neighbouring threads read along whichever axis is contiguous.
template <class T>
DEVICE void stage(T (&slab)[SLAB][TILE + 1], const Operand& x, u64 start, Steps steps, u64 lines, u64 depth) {
    for (u32 i = threadIdx.x; i < SLAB * TILE; i += SIDE * SIDE) {
        const u32 line = steps.inner == 1 ? i / SLAB : i % TILE, k = steps.inner == 1 ? i % SLAB : i / TILE;
        const bool is_inside = line < lines && k < depth;
        slab[k][line] = is_inside ? decode<T>(x.kind, bits_at(x, start + line * steps.outer + k * steps.inner)) : 0;
    }
}

template <class T>
DEVICE void matmul(const Matmul<T>& p) {
    __shared__ T left[SLAB][TILE + 1], right[SLAB][TILE + 1];
    const u64 across = (p.columns + TILE - 1) / TILE, down = (p.rows + TILE - 1) / TILE;
    const u32 y = threadIdx.x / SIDE, x = threadIdx.x % SIDE;
    for (u64 task = blockIdx.x; task < p.batch.count * down * across; task += gridDim.x) {
        u64 item = task;
        const u64 column = peel(item, across) * TILE, row = peel(item, down) * TILE;
        const u64 left_start = offset_of(p.batch, p.left, item) + row * p.left_steps.outer;
        const u64 right_start = offset_of(p.batch, p.right, item) + column * p.right_steps.outer;
        const bool has_work = row + y < p.rows && column + x < p.columns;
        T sums[OWN][OWN] = {};
        for (u64 k = 0; k < p.depth; k += SLAB) {
            __syncthreads();
            stage(left, p.left, left_start + k * p.left_steps.inner, p.left_steps, p.rows - row, p.depth - k);
            stage(right, p.right, right_start + k * p.right_steps.inner, p.right_steps, p.columns - column, p.depth - k);
            __syncthreads();
            if (!has_work) continue;
#pragma unroll
            for (int step = 0; step < SLAB; ++step) {
                T a[OWN], b[OWN];
#pragma unroll
                for (int i = 0; i < OWN; ++i) a[i] = left[step][y + i * SIDE], b[i] = right[step][x + i * SIDE];
#pragma unroll
                for (int i = 0; i < OWN * OWN; ++i) sums[i / OWN][i % OWN] += a[i / OWN] * b[i % OWN];
            }
        }
        const u64 bias_start = offset_of(p.batch, p.bias, item);
#pragma unroll
        for (int i = 0; i < OWN * OWN; ++i) {
            const u64 r = row + y + i / OWN * SIDE, c = column + x + i % OWN * SIDE;
            if (r >= p.rows || c >= p.columns) continue;
            const T bias = decode<T>(p.bias.kind, bits_at(p.bias, bias_start + r * p.bias_steps.outer + c * p.bias_steps.inner));
            store_bits(p.out, p.left.kind, (item * p.rows + r) * p.columns + c, encode(p.left.kind, sums[i / OWN][i % OWN] + bias));
        }
    }
}
FLOAT_KERNELS(matmul, 256, Matmul)
