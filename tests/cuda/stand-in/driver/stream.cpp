#include "stream.h"

#include <algorithm>

using namespace stand_in;

namespace {

auto& streams = *new std::vector<CUstream>;
thread_local CUstreamCaptureMode thread_mode = CU_STREAM_CAPTURE_MODE_GLOBAL;

CUstream new_stream(bool blocking) { return streams.emplace_back(new CUstream_st{current_context(), blocking}); }

// Makes the default stream and the blocking streams wait for each other.
CUresult take_turn(CUstream stream, const char* call) {
    const CUstream legacy = stream->context->default_stream;
    for (CUstream other : streams) {
        if (other == stream || other->context != stream->context || !other->blocking || !stream->blocking) continue;
        if (stream != legacy && other != legacy) continue;
        if (other->capture) return break_capture(other, CUDA_ERROR_STREAM_CAPTURE_IMPLICIT, call);
        if (!other->queue.empty())
            stream->queue.push_back([other, end = other->submitted()] { run_until(other, end); });
    }
    return CUDA_SUCCESS;
}

}  // namespace

CUresult stand_in::resolve(CUstream& stream, const char* call) {
    const CUcontext context = current_context();
    if (!stream || stream == CU_STREAM_LEGACY) {
        if (!context->default_stream) context->default_stream = new_stream(true);
        stream = context->default_stream;
    }
    if (std::find(streams.begin(), streams.end(), stream) == streams.end() || stream->destroyed)
        return refuse(CUDA_ERROR_INVALID_HANDLE, call, "there is no such stream");
    if (stream->context != context)
        return refuse(CUDA_ERROR_INVALID_HANDLE, call, "the stream is not of the current context");
    return CUDA_SUCCESS;
}

CUresult stand_in::submit(CUstream stream, const char* call, Work work) {
    if (stream->capture) {
        if (stream->capture->invalidated) return CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;
        stream->capture->work.push_back(std::move(work));
        return CUDA_SUCCESS;
    }
    TRY(take_turn(stream, call));
    stream->queue.push_back(std::move(work));
    static const bool eager = setting("EAGER", 0);
    if (eager) run_until(stream, stream->submitted());
    return CUDA_SUCCESS;
}

void stand_in::run_until(CUstream stream, uint64_t position) {
    for (; stream->done < position; ++stream->done) {
        stream->queue.front()();
        stream->queue.pop_front();
    }
}

void stand_in::finish_all(CUcontext context) {
    for (CUstream stream : streams)
        if (stream->context == context) run_until(stream, stream->submitted());
}

CUresult stand_in::break_capture(CUstream stream, CUresult code, const char* call) {
    if (stream->capture) stream->capture->invalidated = true;
    return refuse(code, call, "the call is illegal during capture");
}

CUresult stand_in::require_no_strict_capture(const char* call) {
    if (thread_mode == CU_STREAM_CAPTURE_MODE_RELAXED) return CUDA_SUCCESS;
    for (CUstream stream : streams) {
        if (!stream->capture || stream->capture->mode == CU_STREAM_CAPTURE_MODE_RELAXED) continue;
        const bool global =
            stream->capture->mode == CU_STREAM_CAPTURE_MODE_GLOBAL && thread_mode == stream->capture->mode;
        if (global || stream->capture->thread == std::this_thread::get_id())
            return break_capture(stream, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, call);
    }
    return CUDA_SUCCESS;
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode* mode) {
    std::swap(thread_mode, *mode);
    return CUDA_SUCCESS;
}

CUresult cuStreamCreate(CUstream* stream, unsigned flags) {
    IN_CONTEXT();
    *stream = new_stream(!(flags & CU_STREAM_NON_BLOCKING));
    return CUDA_SUCCESS;
}

CUresult cuStreamDestroy(CUstream stream) {
    ON_STREAM(stream);
    stream->destroyed = true;
    stream->capture.reset();
    return CUDA_SUCCESS;
}

CUresult cuStreamSynchronize(CUstream stream) {
    ON_STREAM(stream);
    if (stream->capture) return break_capture(stream, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, __func__);
    TRY(require_no_strict_capture(__func__));
    TRY(take_turn(stream, __func__));
    count("synchronizations");
    run_until(stream, stream->submitted());
    return CUDA_SUCCESS;
}

CUresult cuCtxSynchronize() {
    IN_CONTEXT();
    for (CUstream stream : streams)
        if (stream->capture && stream->context == current_context())
            return break_capture(stream, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, __func__);
    count("synchronizations");
    finish_all(current_context());
    return CUDA_SUCCESS;
}
