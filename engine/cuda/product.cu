/* Matrix products. Small ones have a plain kernel, so cuBLAS, which is slow to load, waits for a large one.
 */
#include <cublas_v2.h>
#include <dlfcn.h>
#include <stdio.h>

#include "engine/cuda/elements.cuh"
#include "engine/cuda/families.cuh"
#include "engine/jobs/product.h"

namespace
{

constexpr int64_t SHALLOW = 128;
constexpr double SMALL_WORK = 1 << 20; /* In multiply-adds. */

template <class Stored>
__device__ __forceinline__ auto element_of(const Matrices &matrices, int64_t batch, int64_t row,
                                           int64_t column)
{
    const int64_t offset =
        matrices.transposed ? column * matrices.leading + row : row * matrices.leading + column;
    return widened(static_cast<const Stored *>(matrices.data)[batch * matrices.batch_stride + offset]);
}

template <class Stored> __global__ void __launch_bounds__(THREADS) multiply_plainly(BY_VALUE ProductJob job)
{
    const uint32_t place = (uint32_t)thread_number(), rows = (uint32_t)job.rows,
                   columns = (uint32_t)job.columns;
    const uint32_t column = place % columns, row = place / columns % rows, batch = place / columns / rows;
    if (batch >= job.batch)
        return;
    Stored &output = static_cast<Stored *>(job.output)[place];
    decltype(widened(output)) sum = 0;
    for (int k = 0; k < job.depth; k++)
        sum = fma(element_of<Stored>(job.left, batch, row, k),
                  element_of<Stored>(job.right, batch, k, column), sum);
    output = cast<Stored>(job.accumulates ? widened(output) + sum : sum);
}

using Multiply = cublasStatus_t(cublasHandle_t, cublasOperation_t, cublasOperation_t, int m, int n, int k,
                                const void *alpha, const void *a, cudaDataType, int a_leading,
                                long long a_stride, const void *b, cudaDataType, int b_leading,
                                long long b_stride, const void *beta, void *c, cudaDataType, int c_leading,
                                long long c_stride, int batch, cublasComputeType_t, cublasGemmAlgo_t);

struct {
    decltype(&cublasCreate_v2) create;
    decltype(&cublasSetMathMode) set_math_mode;
    decltype(&cublasGetStatusString) status_text;
    /* The header overloads the name. The cast holds our declaration to one of its own. */
    decltype(static_cast<Multiply *>(&cublasGemmStridedBatchedEx)) multiply;
    cublasHandle_t handles[TT_MAX_GPUS];
} blas;

template <class Function> bool find(void *library, const char *name, Function *&function)
{
    function = reinterpret_cast<Function *>(dlsym(library, name));
    return function != nullptr;
}

bool open_library(Call &call)
{
    char name[32];
    snprintf(name, sizeof name, "libcublas.so.%d", CUBLAS_VER_MAJOR);
    void *library = dlopen(name, RTLD_LAZY | RTLD_LOCAL);
    if (library && find(library, "cublasCreate_v2", blas.create) &&
        find(library, "cublasSetMathMode", blas.set_math_mode) &&
        find(library, "cublasGetStatusString", blas.status_text) &&
        find(library, "cublasGemmStridedBatchedEx", blas.multiply))
        return true;
    return call.fail(dlerror());
}

bool check(Call &call, cublasStatus_t status)
{
    if (status == CUBLAS_STATUS_SUCCESS)
        return true;
    if (status == CUBLAS_STATUS_ALLOC_FAILED)
        return call.check(cudaErrorMemoryAllocation);
    cudaGetLastError();
    return call.fail(blas.status_text(status));
}

/* NULL after a failure. */
cublasHandle_t handle_for(Call &call)
{
    cublasHandle_t &handle = blas.handles[call.gpu];
    if (handle || (!blas.multiply && !open_library(call)))
        return handle;
    cublasHandle_t created;
    cublasStatus_t status = blas.create(&created);
    if (status != CUBLAS_STATUS_SUCCESS && empty_cache(call.gpu) == TT_OK) /* It may have lacked memory. */
        status = blas.create(&created);
    /* This mode leaves TF32 off, as PyTorch does, and keeps the partial sums of halves in float32. */
    if (check(call, status) &&
        check(call, blas.set_math_mode(created, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION)))
        handle = created;
    return handle;
}

cublasOperation_t operation_on(const Matrices &matrices)
{
    return matrices.transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
}

/* cuBLAS is column-major, so it sees each matrix transposed, and is asked for right^T @ left^T. */
template <class Number> void call_blas(Call &call, const ProductJob &job, cudaDataType type)
{
    const cublasHandle_t handle = call.is_well() ? handle_for(call) : nullptr;
    if (!handle)
        return;
    const Number one = 1, kept = job.accumulates;
    const Matrices &left = job.left, &right = job.right;
    check(call,
          blas.multiply(handle, operation_on(right), operation_on(left), (int)job.columns, (int)job.rows,
                        (int)job.depth, &one, right.data, type, (int)right.leading, right.batch_stride,
                        left.data, type, (int)left.leading, left.batch_stride, &kept, job.output, type,
                        (int)job.columns, job.rows * job.columns, (int)job.batch,
                        sizeof(Number) == 8 ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
}

template <class Stored> void multiply_as(Call &call, const ProductJob &job, cudaDataType type)
{
    const int64_t outputs = job.batch * job.rows * job.columns;
    if (job.depth <= SHALLOW && (double)outputs * (double)job.depth <= SMALL_WORK)
        call.launch(multiply_plainly<Stored>, blocks_for(outputs), job);
    else
        call_blas<decltype(widened(Stored{}))>(call, job, type);
}

} // namespace

Status run_product(int gpu, const ProductJob *job)
{
    Call call(gpu);
    if (job->dtype == TT_FLOAT16)
        multiply_as<__half>(call, *job, CUDA_R_16F);
    else if (job->dtype == TT_BFLOAT16)
        multiply_as<BFloat16>(call, *job, CUDA_R_16BF);
    else if (job->dtype == TT_FLOAT32)
        multiply_as<float>(call, *job, CUDA_R_32F);
    else
        multiply_as<double>(call, *job, CUDA_R_64F);
    return call.status;
}
