// Checks each load and store of a kernel, through the calls that g++'s sanitizer options plant.
//
// A clock ticks once for each thread between two barriers, and each byte is stamped with the tick that wrote it.
// Blocks and warps run one after another, so comparing ticks tells whether a barrier or a launch lies between a
// write and a read. If none does, they race on a GPU.
#include <algorithm>

#include "launch.h"
#include "memory.h"

namespace stand_in {
namespace {

struct SharedByte { Stamp written, read; };

int device;
Kernel kernel;
auto& shared_bytes = *new std::vector<SharedByte>;

// The first tick of: work that no launch or fence has published; the block; the span since its last barrier;
// the warp's part of that span; and the span since the warp's last barrier.
Stamp unpublished, block_start, span_start, warp_start, lanes_start = SETTLED + 1;

Stamp now() { return lanes_start + order::lane; }

// Whether what happened at `stamp` is sure to come before this thread's next access.
bool is_ordered(Stamp stamp) {
    if (stamp < block_start) return stamp < unpublished;
    return stamp < span_start || stamp == now() || (stamp >= warp_start && stamp < lanes_start);
}

[[noreturn, gnu::cold]] void fail_race(Stamp other, const char* what, const void* code) {
    const char* who = other < block_start ? "another block" : other < warp_start ? "another warp" : "another lane";
    fail_in_kernel("race with " + std::string(who) + ": " + what + " with no barrier between", code);
}

enum Access { Read, Write, Atomic };

[[gnu::always_inline]] inline void check_shared(Access access, SharedByte* byte, size_t bytes, const void* code) {
    if (access == Write) {
        if (byte->read >= block_start && !is_ordered(byte->read))
            fail_race(byte->read, "shared memory is read, then written", code);
        for (size_t i = 0; i < bytes; ++i) byte[i].written = now();
        return;
    }
    if (byte->written < block_start) fail_in_kernel("reads shared memory that nothing wrote", code);
    if (!is_ordered(byte->written)) fail_race(byte->written, "shared memory is written, then read", code);
    // Keep another thread's read: it is the one that a write of this thread would race with.
    if (access == Read && (byte->read < block_start || is_ordered(byte->read))) byte->read = now();
}

[[gnu::always_inline]] inline void check(Access access, const void* pointer, size_t bytes, const void* code) {
    const auto address = reinterpret_cast<uintptr_t>(pointer);
    const auto within = [=](const void* start, const void* end) {
        return address >= reinterpret_cast<uintptr_t>(start) && address + bytes <= reinterpret_cast<uintptr_t>(end);
    };
    if (const Allocation* allocation = owner(address)) {
        // With unified addressing, a kernel may use pinned memory.
        if (allocation->holds(address, bytes) && (allocation->device == device || allocation->device == PINNED)) {
            if (!allocation->stamps) return;
            Stamp* stamp = allocation->stamps + (address - allocation->start);
            if (access == Write) return void(std::fill_n(stamp, bytes, now()));
            if (*stamp == UNWRITTEN) fail_in_kernel("reads memory that nothing wrote", code);
            if (!is_ordered(*stamp)) fail_race(*stamp, "global memory is written, then read", code);
            return;
        }
    } else if (within(kernel.shared, kernel.shared_end)) {
        return check_shared(access, &shared_bytes[static_cast<const char*>(pointer) - kernel.shared], bytes, code);
    } else if (within(stacks, std::end(stacks)) || (access == Read && within(kernel.image, kernel.shared))) {
        return;
    }
    fail_in_kernel((access == Read ? "reads " : "writes ") + why_unusable(address, bytes, device), code);
}

}  // namespace

unsigned order::lane;

void order::begin_launch(const CUfunc_st& function) {
    device = function.context->device, kernel = *function.kernel;
    shared_bytes.resize(std::max<size_t>(shared_bytes.size(), kernel.shared_end - kernel.shared));
    unpublished = lanes_start + WARP;
}

void order::begin_block() {
    if (lanes_start > UINT32_MAX / 2) {
        settle_stamps();
        std::fill(shared_bytes.begin(), shared_bytes.end(), SharedByte{});
        unpublished = lanes_start = SETTLED + 1;
    }
    block_start = span_start = lanes_start + WARP;
}

void order::pass_block_barrier() { span_start = lanes_start + WARP; }
void order::begin_warp() { warp_start = lanes_start += WARP; }
void order::pass_warp_barrier() { lanes_start += WARP; }

// Lenient: one thread's fence publishes every earlier write to the blocks that run later.
void fence() { unpublished = lanes_start + WARP; }

void check_atomic(const void* address, unsigned bytes) {
    const void* code = __builtin_return_address(0);
    if (reinterpret_cast<uintptr_t>(address) % bytes) fail_in_kernel("misaligned atomic", code);
    check(Atomic, address, bytes, code);
}

}  // namespace stand_in

using namespace stand_in;

#define CALLER __builtin_return_address(0)
#define ACCESS_HOOKS(bytes)                                                           \
    void __tsan_read##bytes(void* address) { check(Read, address, bytes, CALLER); }   \
    void __tsan_write##bytes(void* address) { check(Write, address, bytes, CALLER); }
#define FAULT_HOOK(name, what) \
    void __ubsan_handle_##name##_abort() { fail_in_kernel(what, CALLER); }

#pragma GCC diagnostic ignored "-Wbuiltin-declaration-mismatch"
extern "C" {
void __tsan_init() {}
ACCESS_HOOKS(1) ACCESS_HOOKS(2) ACCESS_HOOKS(4) ACCESS_HOOKS(8) ACCESS_HOOKS(16)
void __tsan_read_range(void* address, size_t bytes) { check(Read, address, bytes, CALLER); }
void __tsan_write_range(void* address, size_t bytes) { check(Write, address, bytes, CALLER); }

FAULT_HOOK(type_mismatch_v1, "misaligned access")
FAULT_HOOK(out_of_bounds, "array index out of bounds")
FAULT_HOOK(add_overflow, "signed overflow")
FAULT_HOOK(sub_overflow, "signed overflow")
FAULT_HOOK(mul_overflow, "signed overflow")
FAULT_HOOK(negate_overflow, "signed overflow")
FAULT_HOOK(divrem_overflow, "integer division by zero, or of the least integer by -1")
FAULT_HOOK(shift_out_of_bounds, "shift by the integer's width or more")
FAULT_HOOK(float_cast_overflow, "a float is cast to an integer type that cannot hold it")
}
