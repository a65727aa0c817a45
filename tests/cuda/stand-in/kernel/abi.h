// What a compiled module and the driver share.
#pragma once

struct uint3 { unsigned x, y, z; };

namespace stand_in {

// A module exports one for each entry of its PTX, as `stand_in_kernel_NAME`.
struct Kernel {
    void (*call)(const void* parameter);
    unsigned long parameter_bytes;
    // The module's image starts with its constants. Its zeroed statics, at the end, are the `__shared__` variables.
    const char *image, *shared, *shared_end;
};

// Waits for the whole block, and returns how many of its threads voted yes.
unsigned meet_block(int line, bool vote);
// Waits for the whole warp, and returns what the lane `source` offered.
unsigned long long shuffle(int line, unsigned mask, unsigned long long offer, unsigned source);
unsigned ballot(int line, unsigned mask, bool vote);
void sync_warp(int line, unsigned mask);
unsigned lane();
void fence();
void check_atomic(const void* address, unsigned bytes);
[[noreturn]] void trap();

}  // namespace stand_in
