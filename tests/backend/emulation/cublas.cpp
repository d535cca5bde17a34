/* C = alpha op(A) op(B) + beta C on batches of column-major matrices, from cuBLAS's documented contract. */
#include <cublas_v2.h>
#include <cuda_runtime.h>

#include <algorithm>

#include "engine/jobs/half.h"
#include "tests/backend/guarded_memory.h"

namespace
{

struct Matrix {
    const void *data;
    cudaDataType type;
    cublasOperation_t operation;
    int64_t rows, columns, leading, stride; /* The sizes are those after the operation. */

    int64_t offset(int64_t batch, int64_t row, int64_t column) const
    {
        return batch * stride + (operation == CUBLAS_OP_N ? row + column * leading : column + row * leading);
    }

    bool is_valid(int batch_count) const
    {
        const size_t width = type == CUDA_R_64F ? 8 : type == CUDA_R_32F ? 4 : 2;
        return leading >= std::max<int64_t>(1, operation == CUBLAS_OP_N ? rows : columns) &&
               (uintptr_t)data % width == 0 &&
               guarded::holds(data, (offset(batch_count - 1, rows - 1, columns - 1) + 1) * width);
    }

    double get(int64_t batch, int64_t row, int64_t column) const
    {
        const int64_t at = offset(batch, row, column);
        return type == CUDA_R_64F   ? ((const double *)data)[at]
               : type == CUDA_R_32F ? ((const float *)data)[at]
               : type == CUDA_R_16F ? tt_from_float16(((const uint16_t *)data)[at])
                                    : tt_from_bfloat16(((const uint16_t *)data)[at]);
    }

    void set(int64_t batch, int64_t row, int64_t column, double value) const
    {
        const int64_t at = offset(batch, row, column);
        if (type == CUDA_R_64F)
            ((double *)data)[at] = value;
        else if (type == CUDA_R_32F)
            ((float *)data)[at] = (float)value;
        else
            ((uint16_t *)data)[at] = (type == CUDA_R_16F ? tt_to_float16 : tt_to_bfloat16)((float)value);
    }
};

/* With a beta of 0, C is not read. */
void multiply(const Matrix &a, const Matrix &b, const Matrix &c, int batch, double alpha, double beta)
{
    for (int64_t column = 0; column < c.columns; column++) {
        for (int64_t row = 0; row < c.rows; row++) {
            double sum = 0;
            for (int64_t k = 0; k < a.columns; k++)
                sum += a.get(batch, row, k) * b.get(batch, k, column);
            c.set(batch, row, column, alpha * sum + (beta == 0 ? 0 : beta * c.get(batch, row, column)));
        }
    }
}

} // namespace

cublasStatus_t cublasCreate_v2(cublasHandle_t *handle)
{
    constexpr size_t WORKSPACE = 4 << 20;
    return cudaMalloc((void **)handle, WORKSPACE) == cudaSuccess ? CUBLAS_STATUS_SUCCESS
                                                                 : CUBLAS_STATUS_ALLOC_FAILED;
}

cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t)
{
    return guarded::holds(handle, 1) ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_INVALID_VALUE;
}

const char *cublasGetStatusString(cublasStatus_t status)
{
    return status == CUBLAS_STATUS_EXECUTION_FAILED
               ? "the function failed to launch on the GPU"
               : "an unsupported value or parameter was passed to the function";
}

cublasStatus_t cublasGemmStridedBatchedEx(cublasHandle_t handle, cublasOperation_t transa,
                                          cublasOperation_t transb, int m, int n, int k, const void *alpha,
                                          const void *A, cudaDataType Atype, int lda, long long strideA,
                                          const void *B, cudaDataType Btype, int ldb, long long strideB,
                                          const void *beta, void *C, cudaDataType Ctype, int ldc,
                                          long long strideC, int batchCount, cublasComputeType_t computeType,
                                          cublasGemmAlgo_t)
{
    const bool is_double = computeType == CUBLAS_COMPUTE_64F;
    if (Atype != Ctype || Btype != Ctype || is_double != (Ctype == CUDA_R_64F))
        return CUBLAS_STATUS_NOT_SUPPORTED;
    const Matrix a = {A, Atype, transa, m, k, lda, strideA}, b = {B, Btype, transb, k, n, ldb, strideB},
                 c = {C, Ctype, CUBLAS_OP_N, m, n, ldc, strideC};
    if (!guarded::holds(handle, 1) || std::min({m, n, k, batchCount}) < 1 || !a.is_valid(batchCount) ||
        !b.is_valid(batchCount) || !c.is_valid(batchCount) || (batchCount > 1 && strideC < (int64_t)ldc * n))
        return CUBLAS_STATUS_INVALID_VALUE;
    /* The scales are on the host, and have the type of the computation. */
    const auto scale = [&](const void *at) { return is_double ? *(const double *)at : *(const float *)at; };
    const cudaError_t error = emulation::enqueue([=, alpha = scale(alpha), beta = scale(beta)] {
        for (int batch = 0; batch < batchCount; batch++)
            multiply(a, b, c, batch, alpha, beta);
    });
    return error == cudaSuccess ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_EXECUTION_FAILED;
}
