// Stream capture and graphs. A graph keeps the addresses and parameters that its work was captured with.
#include <memory>

#include "stream.h"

using namespace stand_in;

struct CUgraph_st { std::shared_ptr<const std::vector<Work>> work; };
struct CUgraphExec_st { CUcontext context; CUgraph_st graph; };

CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode mode) {
    ON_STREAM(stream);
    REQUIRE(stream != stream->context->default_stream, STREAM_CAPTURE_UNSUPPORTED, "the default stream cannot capture");
    REQUIRE(!stream->capture, ILLEGAL_STATE, "the stream is already capturing");
    stream->capture = Capture{mode, std::this_thread::get_id()};
    return CUDA_SUCCESS;
}

CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus* status) {
    ON_STREAM(stream);
    *status = !stream->capture              ? CU_STREAM_CAPTURE_STATUS_NONE
              : stream->capture->invalidated ? CU_STREAM_CAPTURE_STATUS_INVALIDATED
                                             : CU_STREAM_CAPTURE_STATUS_ACTIVE;
    return CUDA_SUCCESS;
}

CUresult cuStreamEndCapture(CUstream stream, CUgraph* graph) {
    ON_STREAM(stream);
    *graph = nullptr;
    REQUIRE(stream->capture, ILLEGAL_STATE, "the stream is not capturing");
    Capture capture = std::move(*stream->capture);
    stream->capture.reset();
    REQUIRE(capture.mode == CU_STREAM_CAPTURE_MODE_RELAXED || capture.thread == std::this_thread::get_id(),
            STREAM_CAPTURE_WRONG_THREAD, "another thread began the capture");
    if (capture.invalidated) return CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;
    *graph = new CUgraph_st{std::make_shared<std::vector<Work>>(std::move(capture.work))};
    return CUDA_SUCCESS;
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec* executable, CUgraph graph, unsigned long long flags) {
    IN_CONTEXT();
    REQUIRE(graph, INVALID_VALUE, "the graph is null");
    REQUIRE(!(flags & CUDA_GRAPH_INSTANTIATE_FLAG_UPLOAD), INVALID_VALUE, "only ...WithParams takes the upload flag");
    *executable = new CUgraphExec_st{current_context(), *graph};
    return CUDA_SUCCESS;
}

CUresult cuGraphLaunch(CUgraphExec executable, CUstream stream) {
    ON_STREAM(stream);
    REQUIRE(executable && executable->context == stream->context, INVALID_VALUE, "this context has no such graph");
    if (stream->capture) return break_capture(stream, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, __func__);
    count("graph_launches");
    return submit(stream, __func__, [graph = executable->graph] {
        for (const Work& work : *graph.work) work();
    });
}

CUresult cuGraphDestroy(CUgraph graph) {
    IN_CONTEXT();
    REQUIRE(graph, INVALID_VALUE, "the graph is null");
    delete graph;
    return CUDA_SUCCESS;
}

CUresult cuGraphExecDestroy(CUgraphExec executable) {
    IN_CONTEXT();
    REQUIRE(executable, INVALID_VALUE, "the graph is null");
    delete executable;
    return CUDA_SUCCESS;
}
