// Runs a grid, one block at a time. A fiber runs threads as plain calls, and stays with the first that has to wait.
#include <dlfcn.h>

#include <algorithm>

#include "launch.h"

#ifndef __x86_64__
#error "the context switch is written for x86-64"
#endif

// Saves the registers that a call preserves and the stack pointer, then continues on the stack `to`.
extern "C" __attribute__((visibility("hidden"))) void switch_stack(void** from, void* to);
asm(R"(
    .pushsection .text
switch_stack:
    push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15
    mov %rsp, (%rdi)
    mov %rsi, %rsp
    pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp
    ret
    .popsection
)");

uint3 threadIdx, blockIdx, blockDim, gridDim;
alignas(64) char stand_in::stacks[MAX_THREADS][STACK_BYTES];

namespace stand_in {
namespace {

enum class State { New, Ready, AtShuffle, AtWarpBarrier, AtBlockBarrier, Done };

struct Thread {
    uint3 index;
    State state;
    int line;  // Of the barrier where it waits.
    void* stack;
    unsigned long long offers[2];  // Alternated, so that a fast lane's next offer leaves this one for the others.
};

const CUfunc_st* function;
const void* parameter;
bool backwards;
Thread threads[MAX_THREADS];
void* scheduler;
unsigned fibers_used, votes, votes_at_last_barrier;

// The running warp. Its lanes take turns, and `turn` counts those that have had theirs.
Thread* warp;
unsigned lanes, turn, shuffles, shuffling_lanes;

Thread& enter_turn() {
    order::lane = backwards ? lanes - 1 - turn : turn;
    threadIdx = warp[order::lane].index;
    return warp[order::lane];
}

// Hands over to the warp's next runnable lane, or to the scheduler if there is none.
void hand_over(void** saved);

[[noreturn]] void fiber_main() {
    do {
        function->kernel->call(parameter);
        warp[order::lane].state = State::Done;
    } while (++turn < lanes && enter_turn().state == State::New);
    void* unused;
    hand_over(&unused);
    __builtin_unreachable();
}

void* new_fiber() {
    void** top = reinterpret_cast<void**>(stacks[fibers_used++] + STACK_BYTES);
    top[-1] = nullptr;
    top[-2] = reinterpret_cast<void*>(fiber_main);
    return top - 8;  // Below the six registers that switch_stack pops.
}

void hand_over(void** saved) {
    for (; turn < lanes; ++turn) {
        Thread& thread = enter_turn();
        if (thread.state == State::New) return switch_stack(saved, new_fiber());
        if (thread.state == State::Ready) return switch_stack(saved, thread.stack);
    }
    if (saved != &scheduler) switch_stack(saved, scheduler);
}

void wait(State barrier, int line) {
    Thread& thread = warp[order::lane];
    thread.state = barrier, thread.line = line;
    ++turn;
    hand_over(&thread.stack);
}

// Lets the threads go on if they all wait where `leader` does. Only a warp's intrinsics excuse those that exited.
void release(Thread* first, Thread* end, const Thread leader) {
    for (Thread* thread = first; thread < end; ++thread) {
        if (thread->state == State::Done && leader.state != State::AtBlockBarrier) continue;
        if (thread->state != leader.state || thread->line != leader.line) {
            threadIdx = thread->index;
            fail_in_kernel("divergent barrier: this thread misses the one on line " + std::to_string(leader.line));
        }
        thread->state = State::Ready;
    }
}

// Runs a warp until it can go no further alone.
void run_warp() {
    order::begin_warp();
    for (;; ++shuffles) {
        turn = 0;
        hand_over(&scheduler);
        const Thread* leader = std::find_if(warp, warp + lanes, [](const Thread& thread) {
            return thread.state == State::AtShuffle || thread.state == State::AtWarpBarrier;
        });
        if (leader == warp + lanes) return;
        if (leader->state == State::AtWarpBarrier) order::pass_warp_barrier();
        release(warp, warp + lanes, *leader);
        shuffling_lanes = 0;
        for (unsigned i = 0; i < lanes; ++i) shuffling_lanes |= unsigned{warp[i].state == State::Ready} << i;
    }
}

void run_block(unsigned size) {
    order::begin_block();
    fibers_used = 0;
    for (unsigned i = 0; i < size; ++i) threads[i].state = State::New;
    const unsigned warps = (size + WARP - 1) / WARP;
    for (;;) {
        for (unsigned i = 0; i < warps; ++i) {
            const unsigned first = (backwards ? warps - 1 - i : i) * WARP;
            warp = threads + first, lanes = std::min(WARP, size - first);
            run_warp();
        }
        const Thread* leader =
            std::find_if(threads, threads + size, [](const Thread& thread) { return thread.state != State::Done; });
        if (leader == threads + size) return;
        release(threads, threads + size, *leader);
        votes_at_last_barrier = votes, votes = 0;
        order::pass_block_barrier();
    }
}

uint3 unflatten(uint64_t flat, uint3 sizes) {
    return {unsigned(flat % sizes.x), unsigned(flat / sizes.x % sizes.y), unsigned(flat / sizes.x / sizes.y)};
}

// Returns which of each lane's two offers belongs to this meeting.
unsigned meet_warp(State barrier, int line, unsigned mask, unsigned long long offer) {
    if (mask != ~0u) fail_in_kernel("a warp intrinsic with a partial mask is not modelled");
    const unsigned slot = shuffles % 2;
    warp[order::lane].offers[slot] = offer;
    wait(barrier, line);
    return slot;
}

}  // namespace

void run_grid(const CUfunc_st& launched, uint3 grid, uint3 block, const void* launched_parameter) {
    function = &launched, parameter = launched_parameter, gridDim = grid, blockDim = block;
    // A GPU keeps no order, so every other launch runs its blocks and threads from the last to the first.
    static const long long fixed_order = setting("BACKWARDS", -1);
    backwards = fixed_order < 0 ? !backwards : fixed_order;
    const unsigned size = block.x * block.y * block.z;
    for (unsigned i = 0; i < size; ++i) threads[i].index = unflatten(i, block);
    order::begin_launch(launched);
    const uint64_t blocks = uint64_t{grid.x} * grid.y * grid.z;
    for (uint64_t i = 0; i < blocks; ++i) {
        blockIdx = unflatten(backwards ? blocks - 1 - i : i, grid);
        run_block(size);
    }
}

void fail_in_kernel(const std::string& what, const void* code) {
    if (Dl_info module; code && dladdr(code, &module)) {
        char command[4096];
        std::snprintf(command, sizeof command, "addr2line --inlines --basenames --exe='%s' %#tx >&2", module.dli_fname,
                      static_cast<const char*>(code) - static_cast<const char*>(module.dli_fbase) - 1);
        std::fputs("\nCUDA stand-in: fault at\n", stderr);
        if (std::system(command)) std::fputs("an unknown line\n", stderr);
    }
    fail("kernel %s, block (%u, %u, %u), thread (%u, %u, %u): %s", function->name.c_str(), blockIdx.x, blockIdx.y,
         blockIdx.z, threadIdx.x, threadIdx.y, threadIdx.z, what.c_str());
}

unsigned meet_block(int line, bool vote) {
    votes += vote;
    wait(State::AtBlockBarrier, line);
    return votes_at_last_barrier;
}

unsigned long long shuffle(int line, unsigned mask, unsigned long long offer, unsigned source) {
    const unsigned slot = meet_warp(State::AtShuffle, line, mask, offer);
    if (!(shuffling_lanes >> source & 1))
        fail_in_kernel("the shuffle on line " + std::to_string(line) + " reads a lane that takes no part");
    return warp[source].offers[slot];
}

unsigned ballot(int line, unsigned mask, bool vote) {
    const unsigned slot = meet_warp(State::AtShuffle, line, mask, vote);
    unsigned yes = 0;
    for (unsigned i = 0; i < lanes; ++i) yes |= unsigned(warp[i].offers[slot] & 1) << i;
    return yes & shuffling_lanes;
}

void sync_warp(int line, unsigned mask) { meet_warp(State::AtWarpBarrier, line, mask, 0); }
unsigned lane() { return order::lane; }
void trap() { fail_in_kernel("trap"); }

}  // namespace stand_in
