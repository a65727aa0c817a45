// A stand-in for cuBLAS's general matrix products, written from its documentation. Matrices are column-major.
#include "cublas.h"

#include <cmath>

#include "driver/memory.h"
#include "driver/stream.h"

using namespace stand_in;

struct cublasContext {
    CUcontext context;
    CUdeviceptr own_memory;
    CUstream stream = nullptr;
    uintptr_t workspace = 0;
    size_t workspace_bytes = 0;
    bool tf32 = false;
};

namespace {

// Rounds to `digits` significant bits, ties to even.
double round_to(double x, int digits) {
    int exponent;
    const double fraction = std::frexp(x, &exponent);
    return std::ldexp(std::nearbyint(std::ldexp(fraction, digits)), exponent - digits);
}

struct Matrix {
    const char* name;
    uintptr_t address;
    cudaDataType type;
    size_t rows, columns, leading;  // As stored.
    long long stride;
    bool transposed;

    size_t element_bytes() const { return type == CUDA_R_64F ? 8 : type == CUDA_R_32F ? 4 : 2; }
    uintptr_t column(int batch, size_t j) const { return address + (batch * stride + j * leading) * element_bytes(); }

    double load(uintptr_t at) const {
        if (type == CUDA_R_64F) return *reinterpret_cast<double*>(at);
        if (type == CUDA_R_32F) return *reinterpret_cast<float*>(at);
        if (type == CUDA_R_16F) return *reinterpret_cast<_Float16*>(at);
        return __builtin_bit_cast(float, uint32_t{*reinterpret_cast<uint16_t*>(at)} << 16);
    }

    void store(uintptr_t at, double value) const {
        if (type == CUDA_R_64F) *reinterpret_cast<double*>(at) = value;
        else if (type == CUDA_R_32F) *reinterpret_cast<float*>(at) = value;
        else if (type == CUDA_R_16F) *reinterpret_cast<_Float16*>(at) = value;
        else *reinterpret_cast<uint16_t*>(at) = __builtin_bit_cast(uint32_t, float(round_to(value, 8))) >> 16;
    }

    // One matrix of the batch, packed in columns, after the transpose if there is one.
    template <class T>
    std::vector<T> read(int batch, int device, bool tf32) const {
        std::vector<T> packed(rows * columns);
        for (size_t j = 0; rows && j < columns; ++j) {
            check_read(name, column(batch, j), rows * element_bytes(), device);
            for (size_t i = 0; i < rows; ++i) {
                const double value = load(column(batch, j) + i * element_bytes());
                packed[transposed ? i * columns + j : j * rows + i] = tf32 ? round_to(value, 11) : value;
            }
        }
        return packed;
    }
};

Matrix matrix(const char* name, const void* data, cudaDataType type, bool transposed, size_t rows, size_t columns,
              int leading, long long stride) {
    if (transposed) std::swap(rows, columns);
    return {name,    reinterpret_cast<uintptr_t>(data), type,   rows,
            columns, size_t(std::max(leading, 0)),      stride, transposed};
}

// Sums in T, the compute type. C is not read when beta is 0.
template <class T>
[[gnu::optimize("O3")]] void multiply(T alpha, const Matrix& a, const Matrix& b, T beta, const Matrix& c, int batch,
                                      int device, bool tf32) {
    const size_t m = c.rows, n = c.columns, k = a.transposed ? a.rows : a.columns;
    const auto left = a.read<T>(batch, device, tf32), right = b.read<T>(batch, device, tf32);
    const auto old = beta == 0 ? std::vector<T>(m * n) : c.read<T>(batch, device, false);
    for (size_t j = 0; j < n; ++j) {
        std::vector<T> sums(m);
        for (size_t l = 0; l < k; ++l)
            for (size_t i = 0; i < m; ++i) sums[i] += left[l * m + i] * right[j * k + l];
        note_write(c.name, c.column(batch, j), m * c.element_bytes(), device);
        for (size_t i = 0; i < m; ++i)
            c.store(c.column(batch, j) + i * c.element_bytes(), alpha * sums[i] + beta * old[j * m + i]);
    }
}

bool is_double(cublasComputeType_t compute) {
    return compute == CUBLAS_COMPUTE_64F || compute == CUBLAS_COMPUTE_64F_PEDANTIC;
}

// The real-valued rows of the documentation's table of types, without the sums in half precision.
bool supports(cudaDataType a, cudaDataType b, cudaDataType c, cublasComputeType_t compute) {
    if (a != b) return false;
    if (is_double(compute)) return a == CUDA_R_64F && c == a;
    if (compute == CUBLAS_COMPUTE_32F_FAST_TF32) return a == CUDA_R_32F && c == a;
    if (compute != CUBLAS_COMPUTE_32F && compute != CUBLAS_COMPUTE_32F_PEDANTIC) return false;
    return (a == CUDA_R_16F || a == CUDA_R_16BF || a == CUDA_R_32F) && (c == a || c == CUDA_R_32F);
}

cublasStatus_t reject(cublasStatus_t status, const std::string& why) {
    std::fprintf(stderr, "CUDA stand-in: cuBLAS returns status %d: %s\n", status, why.c_str());
    return status;
}

}  // namespace

#define WITH_HANDLE()                                                                                 \
    const std::lock_guard guard(lock());                                                              \
    if (!handle || handle->context != current_context())                                              \
    return reject(CUBLAS_STATUS_NOT_INITIALIZED, "the handle is not of the thread's current context")

// Like the real library, it takes device memory, so it can fail for lack of it, or during a strict capture.
cublasStatus_t cublasCreate_v2(cublasHandle_t* handle) {
    CUdeviceptr memory;
    if (const CUresult code = cuMemAlloc(&memory, 1024))
        return code == CUDA_ERROR_OUT_OF_MEMORY ? CUBLAS_STATUS_ALLOC_FAILED : CUBLAS_STATUS_NOT_INITIALIZED;
    *handle = new cublasContext{current_context(), memory};
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDestroy_v2(cublasHandle_t handle) {
    WITH_HANDLE();
    cuMemFree(handle->own_memory);
    delete handle;
    return CUBLAS_STATUS_SUCCESS;
}

// As documented, it also drops the user's workspace.
cublasStatus_t cublasSetStream_v2(cublasHandle_t handle, CUstream stream) {
    WITH_HANDLE();
    handle->stream = stream, handle->workspace_bytes = 0;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetWorkspace_v2(cublasHandle_t handle, void* workspace, size_t bytes) {
    WITH_HANDLE();
    const auto address = reinterpret_cast<uintptr_t>(workspace);
    if (address % 256) return reject(CUBLAS_STATUS_INVALID_VALUE, "the workspace is not aligned to 256 bytes");
    handle->workspace = address, handle->workspace_bytes = bytes;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetMathMode(cublasHandle_t handle, int mode) {
    WITH_HANDLE();
    handle->tf32 = mode % 16 == CUBLAS_TF32_TENSOR_OP_MATH;  // 16 is a flag that combines with any mode.
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasGemmStridedBatchedEx(cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b, int m,
                                          int n, int k, const void* alpha, const void* a_data, cudaDataType type_a,
                                          int lda, long long stride_a, const void* b_data, cudaDataType type_b, int ldb,
                                          long long stride_b, const void* beta, void* c_data, cudaDataType type_c,
                                          int ldc, long long stride_c, int batches, cublasComputeType_t compute, int) {
    WITH_HANDLE();
    if (m < 0 || n < 0 || k < 0 || batches < 0) return reject(CUBLAS_STATUS_INVALID_VALUE, "a size is negative");
    if (!supports(type_a, type_b, type_c, compute))
        return reject(CUBLAS_STATUS_NOT_SUPPORTED, "the types do not combine");
    const Matrix a = matrix("cuBLAS's A", a_data, type_a, op_a != CUBLAS_OP_N, m, k, lda, stride_a);
    const Matrix b = matrix("cuBLAS's B", b_data, type_b, op_b != CUBLAS_OP_N, k, n, ldb, stride_b);
    const Matrix c = matrix("cuBLAS's C", c_data, type_c, false, m, n, ldc, stride_c);
    for (const Matrix& matrix : {a, b, c}) {
        if (matrix.leading < std::max<size_t>(1, matrix.rows))
            return reject(CUBLAS_STATUS_INVALID_VALUE,
                          "the leading dimension of " + std::string(matrix.name) + " is too small");
        if (matrix.address % matrix.element_bytes()) fail("%s is misaligned", matrix.name);
    }
    count("cublas_calls");
    if (!m || !n || !batches) return CUBLAS_STATUS_SUCCESS;
    if (c_data == a_data || c_data == b_data || (batches > 1 && std::abs(stride_c) < m))
        fail("cuBLAS's C overlaps an input or itself");

    CUstream stream = handle->stream;
    if (resolve(stream, __func__)) return CUBLAS_STATUS_EXECUTION_FAILED;
    if (stream->capture && !handle->workspace_bytes)
        fail("cuBLAS has no workspace during capture, and would add allocations to the graph");
    const bool tf32 = type_a == CUDA_R_32F && compute_capability() >= 80 &&
                      (compute == CUBLAS_COMPUTE_32F_FAST_TF32 || (handle->tf32 && compute == CUBLAS_COMPUTE_32F));
    const auto scalar = [=](const void* host) {
        return is_double(compute) ? *static_cast<const double*>(host) : *static_cast<const float*>(host);
    };
    const Work work = [=, alpha = scalar(alpha), beta = scalar(beta), state = *handle] {
        const int device = state.context->device;
        if (state.workspace_bytes)
            note_write("cuBLAS's workspace", state.workspace + state.workspace_bytes - 1, 1, device);
        for (int batch = 0; batch < batches; ++batch) {
            if (is_double(compute)) multiply<double>(alpha, a, b, beta, c, batch, device, tf32);
            else multiply<float>(alpha, a, b, beta, c, batch, device, tf32);
        }
    };
    return submit(stream, __func__, work) ? CUBLAS_STATUS_EXECUTION_FAILED : CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasGemmEx(cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b, int m, int n, int k,
                            const void* alpha, const void* a, cudaDataType type_a, int lda, const void* b,
                            cudaDataType type_b, int ldb, const void* beta, void* c, cudaDataType type_c, int ldc,
                            cublasComputeType_t compute, int algorithm) {
    return cublasGemmStridedBatchedEx(handle, op_a, op_b, m, n, k, alpha, a, type_a, lda, 0, b, type_b, ldb, 0, beta, c,
                                      type_c, ldc, 0, 1, compute, algorithm);
}
