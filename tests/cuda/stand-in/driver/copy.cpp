// Copies and fills. Their ranges are checked when they run, which for a graph is at each replay.
#include "memory.h"
#include "stream.h"

using namespace stand_in;

namespace {

void* pointer(uintptr_t address) { return reinterpret_cast<void*>(address); }

bool is_pageable(const void* host) { return reinterpret_cast<uintptr_t>(host) - arena >= ARENA_BYTES; }

void check_host(const char* call, const void* host, size_t bytes) {
    if (!is_pageable(host)) check_read(call, reinterpret_cast<uintptr_t>(host), bytes, PINNED);
}

void require_pinned_in_capture(const char* call, const void* host, CUstream stream) {
    if (stream->capture && is_pageable(host))
        fail("%s of pageable memory during capture: a replay would use the host address again", call);
}

// With unified addressing, a copy may name memory of any device.
int device_of(uintptr_t address, CUstream stream) {
    const Allocation* allocation = owner(address);
    return allocation && allocation->device != PINNED ? allocation->device : stream->context->device;
}

template <class T>
CUresult fill(const char* call, CUdeviceptr to, T value, size_t length, CUstream stream) {
    if (to % sizeof(T)) return refuse(CUDA_ERROR_INVALID_VALUE, call, "the address is misaligned");
    count("memsets");
    if (!length) return CUDA_SUCCESS;
    return submit(stream, call, [=] {
        note_write(call, to, length * sizeof(T), stream->context->device);
        std::fill_n(static_cast<T*>(pointer(to)), length, value);
    });
}

}  // namespace

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, size_t bytes, CUstream stream) {
    ON_STREAM(stream);
    count("uploads"), count("upload_bytes", bytes);
    if (!bytes) return CUDA_SUCCESS;
    require_pinned_in_capture(__func__, from, stream);
    // The driver stages pageable memory before it returns, but reads pinned memory when the copy runs.
    std::string staged(static_cast<const char*>(from), is_pageable(from) ? bytes : 0);
    return submit(stream, __func__, [=, staged = std::move(staged), call = __func__] {
        check_host(call, from, bytes);
        note_write(call, to, bytes, stream->context->device);
        std::memcpy(pointer(to), staged.empty() ? from : staged.data(), bytes);
    });
}

// Deferred for pageable memory too: the documentation says only that such a copy might be synchronous.
CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, size_t bytes, CUstream stream) {
    ON_STREAM(stream);
    count("downloads"), count("download_bytes", bytes);
    if (!bytes) return CUDA_SUCCESS;
    require_pinned_in_capture(__func__, to, stream);
    return submit(stream, __func__, [=, call = __func__] {
        check_host(call, to, bytes);
        check_read(call, from, bytes, stream->context->device);
        std::memcpy(to, pointer(from), bytes);
    });
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
    ON_STREAM(stream);
    count("device_copies");
    if (!bytes) return CUDA_SUCCESS;
    if (to < from + bytes && from < to + bytes) fail("%s between overlapping ranges", __func__);
    return submit(stream, __func__, [=, call = __func__] {
        check_read(call, from, bytes, device_of(from, stream));
        note_write(call, to, bytes, device_of(to, stream));
        std::memcpy(pointer(to), pointer(from), bytes);
    });
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t length, CUstream stream) {
    ON_STREAM(stream);
    return fill(__func__, to, value, length, stream);
}

CUresult cuMemsetD32Async(CUdeviceptr to, unsigned value, size_t length, CUstream stream) {
    ON_STREAM(stream);
    return fill(__func__, to, value, length, stream);
}
