// Devices and their primary contexts.
#include "stream.h"

using namespace stand_in;

namespace {

auto& contexts = *new std::vector<CUctx_st>;  // Empty until cuInit succeeds.
thread_local CUcontext current;

CUresult require_device(CUdevice device) {
    if (contexts.empty()) return CUDA_ERROR_NOT_INITIALIZED;
    return device >= 0 && size_t(device) < contexts.size() ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

}  // namespace

#define ON_DEVICE(device)                \
    const std::lock_guard guard(lock()); \
    TRY(require_device(device))

CUcontext stand_in::current_context() { return current; }

CUresult stand_in::require_context(const char* call) {
    if (contexts.empty()) return refuse(CUDA_ERROR_NOT_INITIALIZED, call, "cuInit has not succeeded");
    if (!current) return refuse(CUDA_ERROR_INVALID_CONTEXT, call, "this thread has no current context");
    if (!current->retained) return refuse(CUDA_ERROR_INVALID_CONTEXT, call, "the current context was released");
    return CUDA_SUCCESS;
}

CUresult cuInit(unsigned flags) {
    const std::lock_guard guard(lock());
    REQUIRE(flags == 0, INVALID_VALUE, "the flags must be 0");
    TRY(CUresult(setting("INIT_RESULT", CUDA_SUCCESS)));
    if (!contexts.empty()) return CUDA_SUCCESS;
    for (int device = 0; device < setting("DEVICES", 2); ++device) contexts.push_back({device});
    if (contexts.empty()) return CUDA_ERROR_NO_DEVICE;
    // Work that nothing waited for may hold faults too.
    std::atexit([] {
        const std::lock_guard guard(lock());
        for (CUctx_st& context : contexts) finish_all(&context);
    });
    return CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int* version) {
    *version = driver_version();
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int* devices) {
    ON_DEVICE(0);
    *devices = contexts.size();
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
    ON_DEVICE(ordinal);
    *device = ordinal;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char* name, int room, CUdevice device) {
    ON_DEVICE(device);
    std::snprintf(name, room, "Stand-in GPU %d", device);
    return CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem(size_t* bytes, CUdevice device) {
    ON_DEVICE(device);
    *bytes = memory_bytes();
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
    ON_DEVICE(device);
    switch (attribute) {
        case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: *value = setting("MULTIPROCESSORS", 2); break;
        case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: *value = compute_capability() / 10; break;
        case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: *value = compute_capability() % 10; break;
        case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR: *value = 2048; break;
        case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK: *value = 1024; break;
        case CU_DEVICE_ATTRIBUTE_WARP_SIZE: *value = 32; break;
        case CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED: *value = 0; break;
        default: fail("device attribute %d is not modelled", attribute);
    }
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
    ON_DEVICE(device);
    *context = &contexts[device];
    ++contexts[device].retained;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
    ON_DEVICE(device);
    REQUIRE(contexts[device].retained, INVALID_CONTEXT, "the context is not retained");
    --contexts[device].retained;
    return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context) {
    ON_DEVICE(0);
    current = context;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext* context) {
    ON_DEVICE(0);
    *context = current;
    return CUDA_SUCCESS;
}
