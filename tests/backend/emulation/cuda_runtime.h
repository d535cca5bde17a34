/* As much of CUDA as engine/cuda uses, emulated on the host so that its sources can run without a GPU.
 * Blocks run one after another, and a block's threads take turns between barriers. The environment sets it
 * up: EMULATED_GPUS        how many there are (1) EMULATED_CAPABILITY  their compute capability, times ten
 * (90) EMULATED_MEBIBYTES   their memory (16384) EMULATED_FAULT_AT    the launch, from 1, that has an illegal
 * access, after which every call fails */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include <functional>

#define __host__
#define __device__
#define __global__
#define __grid_constant__
#define __launch_bounds__(threads)
#define __forceinline__ inline
#define __shared__ static

#pragma GCC visibility push(default)

enum cudaError_t {
    cudaSuccess = 0,
    cudaErrorInvalidValue = 1,
    cudaErrorMemoryAllocation = 2,
    cudaErrorInitializationError = 3,
    cudaErrorInvalidConfiguration = 9,
    cudaErrorNoDevice = 100,
    cudaErrorInvalidDevice = 101,
    cudaErrorIllegalAddress = 700,
};
enum cudaMemcpyKind { cudaMemcpyHostToDevice = 1, cudaMemcpyDeviceToHost = 2 };
enum cudaDeviceAttr { cudaDevAttrComputeCapabilityMajor = 75, cudaDevAttrComputeCapabilityMinor = 76 };
constexpr unsigned cudaHostAllocPortable = 1, cudaHostAllocMapped = 2;

struct dim3 {
    unsigned x, y, z;
    constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z)
    {
    }
};

struct cudaLaunchConfig_t {
    dim3 gridDim, blockDim;
};

struct cudaDeviceProp {
    char name[256];
    size_t totalGlobalMem;
    int major, minor, multiProcessorCount;
};

cudaError_t cudaGetDeviceCount(int *count);
cudaError_t cudaGetDeviceProperties(cudaDeviceProp *properties, int device);
cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr attribute, int device);
cudaError_t cudaSetDevice(int device);
cudaError_t cudaMalloc(void **data, size_t size);
cudaError_t cudaFree(void *data);
cudaError_t cudaHostAlloc(void **data, size_t size, unsigned flags);
cudaError_t cudaMemcpy(void *to, const void *from, size_t size, cudaMemcpyKind direction);
cudaError_t cudaStreamSynchronize(std::nullptr_t default_stream);
cudaError_t cudaDeviceSynchronize();
cudaError_t cudaGetLastError();
const char *cudaGetErrorString(cudaError_t error);

extern dim3 blockIdx, threadIdx;
void __syncthreads();

namespace emulation
{
/* Work waits, as on a GPU, until the host needs its results. */
cudaError_t enqueue(std::function<void()> work);
cudaError_t launch(dim3 blocks, dim3 threads, std::function<void()> kernel);
void run_grid(dim3 blocks, unsigned threads, const std::function<void()> &kernel);
} // namespace emulation

#pragma GCC visibility pop

template <class... Parameters, class... Arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t *configuration, void (*kernel)(Parameters...),
                               Arguments &&...arguments)
{
    static_assert((sizeof(Parameters) + ...) <= 4096, "a kernel's arguments fit in 4 KiB");
    return emulation::launch(configuration->gridDim, configuration->blockDim, [=] { kernel(arguments...); });
}

template <class T> T atomicAdd(T *target, T value)
{
    const T old = *target;
    *target = old + value;
    return old;
}

template <class T> T atomicCAS(T *target, T expected, T value)
{
    const T old = *target;
    *target = old == expected ? value : old;
    return old;
}

inline unsigned __umulhi(unsigned a, unsigned b)
{
    return (unsigned)((uint64_t)a * b >> 32);
}

#define __popc __builtin_popcount
#define __ffs __builtin_ffs
