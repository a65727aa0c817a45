#include "memory.h"

#include <sys/mman.h>

#include <algorithm>
#include <unordered_set>

#include "stream.h"

using namespace stand_in;

namespace {

// Past this size an allocation is committed lazily: its bounds are checked, but it has no poison and no stamps.
constexpr size_t HUGE_BYTES = 64 << 20;
// CUDA promises this alignment, so give no more.
constexpr size_t ALIGNMENT = 256;

void* reserve(size_t bytes) {
    void* range = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (range == MAP_FAILED) fail("cannot reserve %zu bytes of address space", bytes);
    madvise(range, bytes, MADV_NOHUGEPAGE);
    madvise(range, bytes, MADV_DONTDUMP);
    return range;
}

Allocation freed{};
auto& live = *new std::unordered_set<Allocation*>;
size_t next_granule = 1;

size_t granules(size_t bytes) { return (ALIGNMENT + bytes) / GRANULE + 1; }

uintptr_t allocate(size_t bytes, int device) {
    const size_t first = next_granule;
    next_granule += granules(bytes) + 1;
    if (next_granule > ARENA_BYTES / GRANULE) fail("the address space for allocations is used up");
    auto* allocation = new Allocation{arena + first * GRANULE + ALIGNMENT, bytes, device, nullptr};
    if (bytes <= HUGE_BYTES) {
        std::memset(reinterpret_cast<void*>(allocation->start), 0xff, bytes);  // NaN in every float format.
        if (device != PINNED) allocation->stamps = static_cast<Stamp*>(std::calloc(bytes, sizeof(Stamp)));
    }
    std::fill_n(owners + first, granules(bytes), allocation);
    live.insert(allocation);
    return allocation->start;
}

// The real driver also waits for the device before it frees memory.
CUresult release(const char* call, uintptr_t address, int device) {
    TRY(require_no_strict_capture(call));
    Allocation* allocation = owner(address);
    if (!allocation || allocation->start != address || allocation->device != device)
        fail("%s of %#lx, which was freed before or is not such an allocation of the current device", call, address);
    finish_all(current_context());
    if (device != PINNED) current_context()->used_bytes -= allocation->bytes;
    madvise(reinterpret_cast<void*>(address - ALIGNMENT), granules(allocation->bytes) * GRANULE, MADV_DONTNEED);
    std::fill_n(owners + (address - arena) / GRANULE, granules(allocation->bytes), &freed);
    live.erase(allocation);
    std::free(allocation->stamps);
    delete allocation;
    return CUDA_SUCCESS;
}

Stamp* stamps_of(const char* call, uintptr_t address, size_t bytes, int device) {
    const Allocation* allocation = owner(address);
    if (!allocation || !allocation->holds(address, bytes) || allocation->device != device)
        fail("%s touches %s", call, why_unusable(address, bytes, device).c_str());
    return allocation->stamps ? allocation->stamps + (address - allocation->start) : nullptr;
}

}  // namespace

uintptr_t stand_in::arena = reinterpret_cast<uintptr_t>(reserve(ARENA_BYTES));
Allocation** stand_in::owners = static_cast<Allocation**>(reserve(ARENA_BYTES / GRANULE * sizeof(Allocation*)));

std::string stand_in::why_unusable(uintptr_t address, size_t bytes, int device) {
    const Allocation* allocation = owner(address);
    if (address < GRANULE) return "a null pointer";
    if (address - arena >= ARENA_BYTES) return "a host or wild pointer";
    if (!allocation) return "memory out of bounds of every allocation";
    if (allocation == &freed) return "freed memory";
    if (!allocation->holds(address, bytes))
        return "memory out of bounds: " + std::to_string(bytes) + " bytes at offset " +
               std::to_string(intptr_t(address - allocation->start)) + " of " + std::to_string(allocation->bytes);
    if (allocation->device == PINNED) return "a host pointer";
    if (device == PINNED) return "a device pointer in place of a host pointer";
    return "memory of device " + std::to_string(allocation->device) + " from device " + std::to_string(device);
}

void stand_in::note_write(const char* call, uintptr_t address, size_t bytes, int device) {
    if (Stamp* stamps = stamps_of(call, address, bytes, device)) std::fill_n(stamps, bytes, SETTLED);
}

void stand_in::check_read(const char* call, uintptr_t address, size_t bytes, int device) {
    const Stamp* stamps = stamps_of(call, address, bytes, device);
    if (stamps && std::find(stamps, stamps + bytes, UNWRITTEN) != stamps + bytes)
        fail("%s reads memory that nothing wrote", call);
}

void stand_in::settle_stamps() {
    for (const Allocation* allocation : live)
        for (size_t i = 0; allocation->stamps && i < allocation->bytes; ++i)
            if (allocation->stamps[i] > SETTLED) allocation->stamps[i] = SETTLED;
}

CUresult cuMemAlloc(CUdeviceptr* address, size_t bytes) {
    IN_CONTEXT();
    TRY(require_no_strict_capture(__func__));
    REQUIRE(bytes, INVALID_VALUE, "the size is 0");
    const CUcontext context = current_context();
    if (bytes > memory_bytes() - context->used_bytes) return CUDA_ERROR_OUT_OF_MEMORY;
    count("allocations");
    context->used_bytes += bytes;
    *address = allocate(bytes, context->device);
    return CUDA_SUCCESS;
}

CUresult cuMemFree(CUdeviceptr address) {
    IN_CONTEXT();
    count("frees");
    return release(__func__, address, current_context()->device);
}

CUresult cuMemHostAlloc(void** address, size_t bytes, unsigned) {
    IN_CONTEXT();
    TRY(require_no_strict_capture(__func__));
    if (bytes > size_t(setting("PINNED_MEMORY", 16ll << 30))) return CUDA_ERROR_OUT_OF_MEMORY;
    REQUIRE(bytes, INVALID_VALUE, "the size is 0");
    count("host_allocations");
    *address = reinterpret_cast<void*>(allocate(bytes, PINNED));
    return CUDA_SUCCESS;
}

CUresult cuMemFreeHost(void* address) {
    IN_CONTEXT();
    return release(__func__, reinterpret_cast<uintptr_t>(address), PINNED);
}

CUresult cuMemGetInfo(size_t* free, size_t* total) {
    IN_CONTEXT();
    *total = memory_bytes();
    *free = *total - current_context()->used_bytes;
    return CUDA_SUCCESS;
}
