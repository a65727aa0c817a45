#include "common.h"

#include <cstdarg>
#include <fstream>
#include <sstream>

namespace stand_in {
namespace {

struct Counter { const char* name; uint64_t value; };

// One set for each thread, so that tests running side by side do not count each other's work.
thread_local Counter counters[] = {
    {"launches", 0},  {"graph_launches", 0},   {"uploads", 0},       {"upload_bytes", 0},
    {"downloads", 0}, {"download_bytes", 0},   {"device_copies", 0}, {"memsets", 0},
    {"allocations", 0}, {"frees", 0},          {"host_allocations", 0}, {"synchronizations", 0},
    {"module_loads", 0}, {"cublas_calls", 0},  {"nvrtc_compiles", 0},
};

uint64_t& counter(const char* name) {
    for (Counter& counter : counters)
        if (std::strcmp(counter.name, name) == 0) return counter.value;
    fail("there is no counter `%s`", name);
}

struct Error { CUresult code; const char *name, *text; };

#define ERROR(name, text) Error{CUDA_ERROR_##name, "CUDA_ERROR_" #name, text}
const Error errors[] = {
    Error{CUDA_SUCCESS, "CUDA_SUCCESS", "no error"},
    ERROR(INVALID_VALUE, "invalid argument"),
    ERROR(OUT_OF_MEMORY, "out of memory"),
    ERROR(NOT_INITIALIZED, "initialization error"),
    ERROR(STUB_LIBRARY, "CUDA driver is a stub library"),
    ERROR(NO_DEVICE, "no CUDA-capable device is detected"),
    ERROR(INVALID_DEVICE, "invalid device ordinal"),
    ERROR(INVALID_CONTEXT, "invalid device context"),
    ERROR(INVALID_PTX, "a PTX JIT compilation failed"),
    ERROR(UNSUPPORTED_PTX_VERSION, "the provided PTX was compiled with an unsupported toolchain"),
    ERROR(INVALID_HANDLE, "invalid resource handle"),
    ERROR(ILLEGAL_STATE, "the operation cannot be performed in the present state"),
    ERROR(NOT_FOUND, "named symbol not found"),
    ERROR(NOT_READY, "device not ready"),
    ERROR(SYSTEM_DRIVER_MISMATCH, "system has unsupported display driver / cuda driver combination"),
    ERROR(STREAM_CAPTURE_UNSUPPORTED, "operation not permitted when stream is capturing"),
    ERROR(STREAM_CAPTURE_INVALIDATED, "operation failed due to a previous error during capture"),
    ERROR(STREAM_CAPTURE_ISOLATION, "dependency created on uncaptured work in another stream"),
    ERROR(STREAM_CAPTURE_IMPLICIT, "operation would make the legacy stream depend on a capturing blocking stream"),
    ERROR(CAPTURED_EVENT, "operation not permitted on an event last recorded in a capturing stream"),
    ERROR(STREAM_CAPTURE_WRONG_THREAD, "attempt to terminate a thread-local capture sequence from another thread"),
    ERROR(UNKNOWN, "unknown error"),
};

CUresult look_up(CUresult code, const char* Error::*field, const char** found) {
    *found = nullptr;
    for (const Error& error : errors)
        if (error.code == code) *found = error.*field;
    return *found ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

}  // namespace

std::recursive_mutex& lock() {
    static std::recursive_mutex mutex;
    return mutex;
}

long long setting(const char* name, long long otherwise) {
    const char* text = std::getenv(("CUDA_STAND_IN_" + std::string(name)).c_str());
    if (!text) return otherwise;
    char* end;
    const long long value = std::strtoll(text, &end, 10);
    if (end == text || *end) fail("CUDA_STAND_IN_%s is `%s`, not a whole number", name, text);
    return value;
}

int driver_version() { return setting("DRIVER_VERSION", 12000); }
int compute_capability() { return setting("CAPABILITY", 90); }
size_t memory_bytes() { return setting("MEMORY", 80ll << 30); }

void count(const char* name, uint64_t amount) { counter(name) += amount; }

void fail(const char* format, ...) {
    va_list arguments;
    va_start(arguments, format);
    std::fputs("\nCUDA stand-in: ", stderr);
    std::vfprintf(stderr, format, arguments);
    std::fputc('\n', stderr);
    std::abort();
}

CUresult refuse(CUresult code, const char* call, const std::string& why) {
    const char* name;
    cuGetErrorName(code, &name);
    std::fprintf(stderr, "CUDA stand-in: %s returns %s: %s\n", call, name, why.c_str());
    return code;
}

std::string read_file(const std::string& path) {
    std::ostringstream text;
    text << std::ifstream(path).rdbuf();
    return text.str();
}

}  // namespace stand_in

using namespace stand_in;

extern "C" uint64_t cuStandInCount(const char* name) { return counter(name); }

CUresult cuGetErrorName(CUresult code, const char** name) { return look_up(code, &Error::name, name); }
CUresult cuGetErrorString(CUresult code, const char** text) { return look_up(code, &Error::text, text); }
