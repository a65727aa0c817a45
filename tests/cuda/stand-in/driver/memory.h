// Device and pinned memory. Allocations lie far apart in one reserved range, and no address is used twice.
#pragma once
#include "common.h"

namespace stand_in {

// Says who last wrote a byte. Values above SETTLED name a thread between two barriers: see access.cpp.
using Stamp = uint32_t;
constexpr Stamp UNWRITTEN = 0, SETTLED = 1;

constexpr int PINNED = -1;

struct Allocation {
    uintptr_t start;
    size_t bytes;
    int device;     // Or PINNED.
    Stamp* stamps;  // One for each byte. Null for pinned memory and for huge allocations.

    bool holds(uintptr_t address, size_t length) const {
        return address - start <= bytes && length <= bytes - (address - start);
    }
};

constexpr size_t ARENA_BYTES = size_t{1} << 42, GRANULE = 1 << 16;
extern uintptr_t arena;
extern Allocation** owners;  // One for each granule of the arena.

// The allocation at or next to an address. A freed one has no bytes.
inline Allocation* owner(uintptr_t address) {
    return address - arena < ARENA_BYTES ? owners[(address - arena) / GRANULE] : nullptr;
}

// Says why a range is not memory that `device` may use.
std::string why_unusable(uintptr_t address, size_t bytes, int device);
// Both stop the process unless the range is live memory of `device`.
void note_write(const char* call, uintptr_t address, size_t bytes, int device);
void check_read(const char* call, uintptr_t address, size_t bytes, int device);
// Forgets which thread wrote each byte, but not that it was written.
void settle_stamps();

}  // namespace stand_in
