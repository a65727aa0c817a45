// Streams. Work runs as late as CUDA allows, when something waits for it, so that a missing wait gives wrong data.
#pragma once
#include <deque>
#include <functional>
#include <optional>
#include <thread>

#include "common.h"

namespace stand_in {

using Work = std::function<void()>;

struct Capture {
    CUstreamCaptureMode mode;
    std::thread::id thread;
    std::vector<Work> work = {};
    bool invalidated = false;
};

// Turns a caller's handle, which may be null, into a live stream of the current context.
CUresult resolve(CUstream& stream, const char* call);
// Queues or captures work on a resolved stream.
CUresult submit(CUstream stream, const char* call, Work work);
// Runs a stream until `position` items of its work are done.
void run_until(CUstream stream, uint64_t position);
void finish_all(CUcontext context);

// Refuses a call that conflicts with the stream's capture, and invalidates that capture.
CUresult break_capture(CUstream stream, CUresult code, const char* call);
// Refuses what cuThreadExchangeStreamCaptureMode's documentation calls a potentially unsafe call.
CUresult require_no_strict_capture(const char* call);

}  // namespace stand_in

// Never deleted, so that a stale handle is recognised.
struct CUstream_st {
    CUcontext context;
    bool blocking;  // Whether it takes turns with the default stream.
    bool destroyed = false;
    std::deque<stand_in::Work> queue = {};
    uint64_t done = 0;
    std::optional<stand_in::Capture> capture = {};

    uint64_t submitted() const { return done + queue.size(); }
};

// Opens a call that takes a stream.
#define ON_STREAM(stream) \
    IN_CONTEXT();         \
    TRY(stand_in::resolve(stream, __func__))
