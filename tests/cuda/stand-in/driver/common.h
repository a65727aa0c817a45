// What every part of the stand-in uses: the lock, contexts, settings, counters and ways to fail.
#pragma once
#include <cuda.h>

#include <cstdint>
#include <cstring>
#include <mutex>
#include <string>
#include <vector>

struct CUctx_st {
    int device;
    int retained = 0;
    size_t used_bytes = 0;
    CUstream default_stream = nullptr;
};

namespace stand_in {

// Held for the whole of each call, and so while kernels run.
std::recursive_mutex& lock();
CUcontext current_context();
CUresult require_context(const char* call);

// The environment variable `CUDA_STAND_IN_<name>`, as a whole number.
long long setting(const char* name, long long otherwise);
int driver_version();
int compute_capability();
size_t memory_bytes();

// Adds to one of the calling thread's counters.
void count(const char* name, uint64_t amount = 1);

// Stops the process, for a fault that a real driver would let pass or report late.
[[noreturn]] void fail(const char* format, ...) __attribute__((format(printf, 1, 2)));
// Returns the code that a real driver would, and says why, since a destructor may drop the code.
CUresult refuse(CUresult code, const char* call, const std::string& why);

std::string read_file(const std::string& path);

}  // namespace stand_in

#define TRY(call) \
    if (const CUresult code = (call)) return code
#define REQUIRE(condition, code, why) \
    if (!(condition)) return stand_in::refuse(CUDA_ERROR_##code, __func__, why)
// Opens a call that needs a current context.
#define IN_CONTEXT()                               \
    const std::lock_guard guard(stand_in::lock()); \
    TRY(stand_in::require_context(__func__))
