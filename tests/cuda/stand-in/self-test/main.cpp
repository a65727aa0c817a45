// Runs one scenario on the stand-in. Any failed call or expectation ends the process with a message.
// Usage: main PTX_FILE SCENARIO, where a scenario that is not listed here names a kernel to launch.
#include <nvrtc.h>

#include <functional>
#include <map>
#include <thread>

#include "../cublas.h"
#include "../driver/common.h"

extern "C" uint64_t cuStandInCount(const char* name);

#define EXPECT(condition) ((condition) ? void() : stand_in::fail("expected %s", #condition))
#define OK(call) EXPECT((call) == 0)

constexpr int N = 1000;
CUmodule module;
CUstream stream;
CUdeviceptr x, out;  // 0, 1, 2, ... and zeros.
float* pinned;

CUdeviceptr allocate(size_t floats) {
    CUdeviceptr address;
    OK(cuMemAlloc(&address, 4 * floats));
    return address;
}

void launch(const char* name, unsigned blocks = 3, unsigned threads = 128, size_t parameter_bytes = 24) {
    struct { CUdeviceptr out, x; int n; } arguments{out, x, N};
    void* extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &arguments, CU_LAUNCH_PARAM_BUFFER_SIZE, &parameter_bytes, nullptr};
    CUfunction function;
    OK(cuModuleGetFunction(&function, module, name));
    OK(cuLaunchKernel(function, blocks, 1, 1, threads, 1, 1, 0, stream, nullptr, extra));
}

float read(size_t index) {
    float value;
    OK(cuMemcpyDtoHAsync(&value, out + 4 * index, 4, stream));
    OK(cuStreamSynchronize(stream));
    return value;
}

CUgraphExec capture(CUstreamCaptureMode mode, const std::function<void()>& work) {
    CUgraph graph;
    CUgraphExec executable;
    OK(cuStreamBeginCapture(stream, mode));
    work();
    OK(cuStreamEndCapture(stream, &graph));
    OK(cuGraphInstantiateWithFlags(&executable, graph, 0));
    OK(cuGraphDestroy(graph));
    return executable;
}

// The transpose of a 3 x 2 matrix at the start of `x`, times a 3 x 2 matrix there whose columns are `ldb` apart.
void multiply(int ldb) {
    cublasHandle_t handle;
    const float one = 1, zero = 0;
    OK(cublasCreate_v2(&handle));
    OK(cublasSetStream_v2(handle, stream));
    OK(cublasGemmEx(handle, CUBLAS_OP_T, CUBLAS_OP_N, 2, 2, 3, &one, (void*)x, CUDA_R_32F, 3, (void*)x, CUDA_R_32F, ldb,
                    &zero, (void*)out, CUDA_R_32F, 2, CUBLAS_COMPUTE_32F, -1));
}

void compile(const char* source) {
    nvrtcProgram program;
    char ptx[1 << 16];
    OK(nvrtcCreateProgram(&program, source, "user.cu", 0, nullptr, nullptr));
    OK(nvrtcCompileProgram(program, 0, nullptr));
    OK(nvrtcGetPTX(program, ptx));
    OK(cuModuleLoadData(&module, ptx));
}

const std::map<std::string, std::function<void()>> scenarios = {
    {"sums", [] {
        for (unsigned threads : {32, 96, 256, 256}) launch("sum", 3, threads);
        EXPECT(read(0) == 4 * N * (N - 1));
        EXPECT(cuStandInCount("launches") == 4 && cuStandInCount("download_bytes") == 4);
    }},
    {"work_waits_for_a_synchronization", [] {
        CUevent event;
        launch("twice");
        OK(cuMemcpyDtoHAsync(pinned, out, 4 * N, stream));
        OK(cuEventCreate(&event, 0));
        OK(cuEventRecord(event, stream));
        EXPECT(cuEventQuery(event) == CUDA_ERROR_NOT_READY && pinned[5] == 5);
        OK(cuEventSynchronize(event));
        EXPECT(pinned[5] == 10);
    }},
    {"pinned_memory_is_read_late", [] {
        OK(cuMemcpyHtoDAsync(out, pinned, 4, stream));
        pinned[0] = 9;
        EXPECT(read(0) == 9);
    }},
    {"graphs_replay", [] {
        const CUgraphExec graph = capture(CU_STREAM_CAPTURE_MODE_RELAXED, [] { allocate(1), launch("sum"); });
        EXPECT(read(0) == 0);
        for (int i = 0; i < 3; ++i) OK(cuGraphLaunch(graph, stream));
        EXPECT(read(0) == 3 * N * (N - 1));
    }},
    {"huge_allocation", [] { out = allocate(size_t{1} << 32), launch("mark_far"), EXPECT(read((1u << 31) + 7) == 42); }},
    {"product", [] { multiply(4), EXPECT(read(0) == 5 && read(1) == 14 && read(2) == 17 && read(3) == 62); }},
    {"run_time_kernel", [] {
        compile("struct A { float *out, *x; int n; }; extern \"C\" __global__ void f(A a) { *a.out = sqrt(a.x[9]); }");
        launch("f");
        EXPECT(read(0) == 3);
    }},

    {"bad_source", [] { compile("nonsense"); }},
    {"out_of_memory", [] { allocate(size_t{1} << 40); }},
    {"use_after_free", [] { OK(cuMemFree(x)), launch("twice"); }},
    {"double_free", [] { OK(cuMemFree(x)), OK(cuMemFree(x)); }},
    {"kernel_reads_unwritten", [] { x = allocate(N), launch("twice"); }},
    {"copy_reads_unwritten", [] { out = allocate(N), read(0); }},
    {"copy_past_the_end", [] { read(N); }},
    {"host_pointer", [] { x = CUdeviceptr(new float[N]), launch("twice"); }},
    {"device_pointer", [] { OK(cuMemcpyHtoDAsync(out, (void*)x, 4, stream)); }},
    {"other_device", [] {
        CUcontext own, other;
        OK(cuCtxGetCurrent(&own)), OK(cuDevicePrimaryCtxRetain(&other, 1));
        OK(cuCtxSetCurrent(other)), out = allocate(N), OK(cuCtxSetCurrent(own));
        launch("twice");
    }},
    {"no_context", [] { std::thread([] { allocate(1); }).join(); }},
    {"empty_grid", [] { launch("twice", 0); }},
    {"grid_too_large", [] { launch("twice", 1u << 31); }},
    {"block_past_its_bound", [] { launch("twice", 1, 512); }},
    {"parameter_too_small", [] { launch("twice", 1, 32, 16); }},
    {"wait_in_capture", [] { capture(CU_STREAM_CAPTURE_MODE_RELAXED, [] { cuStreamSynchronize(stream); }); }},
    {"allocation_in_capture", [] { capture(CU_STREAM_CAPTURE_MODE_THREAD_LOCAL, [] { allocate(1); }); }},
    {"pageable_copy_in_capture", [] { capture(CU_STREAM_CAPTURE_MODE_RELAXED, [] { read(0); }); }},
    {"replay_after_free", [] {
        const CUgraphExec graph = capture(CU_STREAM_CAPTURE_MODE_RELAXED, [] { launch("twice"); });
        OK(cuMemFree(out)), OK(cuGraphLaunch(graph, stream));
    }},
    {"leading_dimension_too_small", [] { multiply(2); }},
    {"product_past_the_end", [] { multiply(N - 2); }},
};

int main(int, char** arguments) {
    CUcontext context;
    OK(cuInit(0));
    OK(cuDevicePrimaryCtxRetain(&context, 0));
    OK(cuCtxSetCurrent(context));
    OK(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    OK(cuModuleLoadData(&module, stand_in::read_file(arguments[1]).c_str()));
    OK(cuMemHostAlloc((void**)&pinned, 4 * N, 0));
    for (int i = 0; i < N; ++i) pinned[i] = i;
    x = allocate(N), out = allocate(N);
    OK(cuMemcpyHtoDAsync(x, pinned, 4 * N, stream));
    OK(cuMemsetD8Async(out, 0, 4 * N, stream));
    OK(cuStreamSynchronize(stream));

    const auto scenario = scenarios.find(arguments[2]);
    scenario == scenarios.end() ? launch(arguments[2]) : scenario->second();
}
