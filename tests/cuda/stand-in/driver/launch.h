// A kernel's run: simt.cpp schedules its threads, and access.cpp checks what they touch.
#pragma once
#include "../kernel/abi.h"
#include "common.h"

extern "C" uint3 threadIdx, blockIdx, blockDim, gridDim;

struct CUfunc_st {
    std::string name;
    const stand_in::Kernel* kernel;
    CUcontext context;
    unsigned max_threads;
};

namespace stand_in {

constexpr unsigned WARP = 32, MAX_THREADS = 1024;
// Not a power of two, so that the tops of the stacks do not share cache sets.
constexpr size_t STACK_BYTES = (128 << 10) + 320;
extern char stacks[MAX_THREADS][STACK_BYTES];

void run_grid(const CUfunc_st& function, uint3 grid, uint3 block, const void* parameter);
// Stops the process, naming the kernel, the thread and, given an address in its code, the source line.
[[noreturn]] void fail_in_kernel(const std::string& what, const void* code = nullptr);

// The scheduler tells the checker of each step that orders memory accesses.
namespace order {
void begin_launch(const CUfunc_st& function);
void begin_block();
void pass_block_barrier();
void begin_warp();
void pass_warp_barrier();
extern unsigned lane;
}  // namespace order

}  // namespace stand_in
