// Sound kernels, and kernels with one planted fault each. `x` holds `n` floats, and so does `out`.
struct Arguments { float* out; const float* x; int n; };
#define KERNEL(name) extern "C" __global__ void __launch_bounds__(256) name(Arguments a)
#define EACH(i) for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < a.n; i += gridDim.x * blockDim.x)

__device__ __forceinline__ float warp_sum(float v) {
    for (int step = 16; step > 0; step /= 2) v += __shfl_xor_sync(~0u, v, step);
    return v;
}

// Adds twice the sum of `x` to `out[0]`, in two rounds that share one buffer.
template <bool barrier_before_read, bool barrier_before_reuse>
__device__ void sum_twice(Arguments a) {
    __shared__ float partial[8];
    for (int round = 0; round < 2; ++round) {
        float sum = 0;
        EACH(i) sum += a.x[i];
        sum = warp_sum(sum);
        if (threadIdx.x % 32 == 0) partial[threadIdx.x / 32] = sum;
        if (barrier_before_read) __syncthreads();
        if (threadIdx.x < 32) {
            sum = threadIdx.x < blockDim.x / 32 ? partial[threadIdx.x] : 0;
            for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(~0u, sum, step);
            if (threadIdx.x == 0) atomicAdd(a.out, sum);
        }
        if (barrier_before_reuse) __syncthreads();
    }
}

KERNEL(sum) { sum_twice<true, true>(a); }
KERNEL(twice) { EACH(i) a.out[i] = 2 * a.x[i]; }
KERNEL(mark_far) { a.out[(1ll << 31) + 7] = 42; }

KERNEL(no_barrier) { sum_twice<false, true>(a); }
KERNEL(no_second_barrier) { sum_twice<true, false>(a); }
KERNEL(barrier_in_a_branch) { if (threadIdx.x < 32) __syncthreads(); }
KERNEL(two_barriers) {
    if (threadIdx.x < 32) __syncthreads();
    else __syncthreads();
}
KERNEL(shuffle_in_a_branch) { if (threadIdx.x % 2) a.out[0] = warp_sum(1); }
KERNEL(read_past_the_end) { EACH(i) a.out[i] = a.x[i + 1]; }
KERNEL(write_before_the_start) { EACH(i) a.out[i - 1] = 0; }
KERNEL(misaligned) { *(float4*)(a.out + 2) = make_float4(1, 2, 3, 4); }
KERNEL(sum_without_atomics) { if (threadIdx.x == 0) a.out[0] += 1; }
KERNEL(index_overflow) { a.out[a.n * a.n * a.n * a.n % 8] = 0; }
KERNEL(shared_out_of_bounds) {
    __shared__ float buffer[32];
    buffer[threadIdx.x] = 1;
    a.out[threadIdx.x] = buffer[threadIdx.x];
}
KERNEL(shared_unwritten) {
    __shared__ float buffer[2];
    if (blockIdx.x == 0 && threadIdx.x == 0) buffer[a.n % 2] = 1;
    __syncthreads();
    a.out[0] = buffer[a.n % 2];
}
