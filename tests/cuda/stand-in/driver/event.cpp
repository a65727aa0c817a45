// Events: places in a stream's queue.
#include <utility>

#include "stream.h"

using namespace stand_in;

struct CUevent_st {
    CUcontext context;
    CUstream stream = nullptr;  // Null until it is recorded.
    uint64_t position = 0;
    bool captured = false, queried = false;
};

namespace {

CUresult require_waitable(CUevent event, const char* call) {
    if (event->captured) return break_capture(event->stream, CUDA_ERROR_CAPTURED_EVENT, call);
    return require_no_strict_capture(call);
}

}  // namespace

CUresult cuEventCreate(CUevent* event, unsigned) {
    IN_CONTEXT();
    *event = new CUevent_st{current_context()};
    return CUDA_SUCCESS;
}

CUresult cuEventDestroy(CUevent event) {
    IN_CONTEXT();
    delete event;
    return CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
    ON_STREAM(stream);
    REQUIRE(event->context == stream->context, INVALID_HANDLE, "the event and the stream are of different contexts");
    TRY(submit(stream, __func__, [] {}));
    *event = {event->context, stream, stream->submitted(), stream->capture.has_value()};
    return CUDA_SUCCESS;
}

// The first query of pending work says that it is not ready. The second runs it, so that polling ends.
CUresult cuEventQuery(CUevent event) {
    IN_CONTEXT();
    TRY(require_waitable(event, __func__));
    if (!event->stream || event->stream->done >= event->position) return CUDA_SUCCESS;
    if (!std::exchange(event->queried, true)) return CUDA_ERROR_NOT_READY;
    run_until(event->stream, event->position);
    return CUDA_SUCCESS;
}

CUresult cuEventSynchronize(CUevent event) {
    IN_CONTEXT();
    TRY(require_waitable(event, __func__));
    count("synchronizations");
    if (event->stream) run_until(event->stream, event->position);
    return CUDA_SUCCESS;
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned) {
    ON_STREAM(stream);
    if (event->captured) fail("a capture that spans streams is not modelled");
    if (!event->stream) return CUDA_SUCCESS;
    if (stream->capture) return break_capture(stream, CUDA_ERROR_STREAM_CAPTURE_ISOLATION, __func__);
    return submit(stream, __func__, [awaited = *event] { run_until(awaited.stream, awaited.position); });
}
