/* The emulated runtime's devices, memory, errors and stream. */
#include <cuda_runtime.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <vector>

#include "tests/backend/guarded_memory.h"

static cudaError_t last_error, sticky_error;
static pid_t owner; /* A child cannot use the CUDA that its parent started. */
static long launch_count;
static auto &stream = *new std::vector<std::function<void()>>;

static long setting(const char *name, long otherwise)
{
    const char *value = getenv(name);
    return value ? atol(value) : otherwise;
}

static size_t total_memory()
{
    return (size_t)setting("EMULATED_MEBIBYTES", 16384) << 20;
}

/* What a call returns, if that is what it would by itself. */
static cudaError_t outcome(cudaError_t error = cudaSuccess)
{
    owner = owner ? owner : getpid();
    error = owner != getpid() ? cudaErrorInitializationError : sticky_error ? sticky_error : error;
    last_error = error ? error : last_error;
    return error;
}

static cudaError_t check_device(int device)
{
    return outcome(device >= 0 && device < setting("EMULATED_GPUS", 1) ? cudaSuccess
                                                                       : cudaErrorInvalidDevice);
}

cudaError_t cudaGetDeviceCount(int *count)
{
    const int found = (int)setting("EMULATED_GPUS", 1);
    if (found > 0)
        *count = found;
    return outcome(found > 0 ? cudaSuccess : cudaErrorNoDevice);
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp *properties, int device)
{
    const int capability = (int)setting("EMULATED_CAPABILITY", 90);
    *properties = {"Emulated CUDA device", total_memory(), capability / 10, capability % 10, 1};
    return check_device(device);
}

cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr attribute, int device)
{
    cudaDeviceProp properties;
    const cudaError_t error = cudaGetDeviceProperties(&properties, device);
    *value = attribute == cudaDevAttrComputeCapabilityMajor ? properties.major : properties.minor;
    return error;
}

cudaError_t cudaSetDevice(int device)
{
    return check_device(device);
}

cudaError_t cudaMalloc(void **data, size_t size)
{
    *data = guarded::bytes_in_use() + size <= total_memory() ? guarded::allocate(size) : nullptr;
    return outcome(*data ? cudaSuccess : cudaErrorMemoryAllocation);
}

cudaError_t cudaFree(void *data)
{
    cudaDeviceSynchronize();
    return outcome(guarded::release(data) ? cudaSuccess : cudaErrorInvalidValue);
}

cudaError_t cudaHostAlloc(void **data, size_t size, unsigned flags)
{
    guarded::require(flags & cudaHostAllocMapped, "host memory that kernels write is mapped");
    *data = malloc(size);
    return outcome(*data ? cudaSuccess : cudaErrorMemoryAllocation);
}

cudaError_t cudaMemcpy(void *to, const void *from, size_t size, cudaMemcpyKind direction)
{
    const bool uploads = direction == cudaMemcpyHostToDevice;
    if (!guarded::holds(uploads ? to : from, size) || guarded::holds(uploads ? from : to, 1))
        return outcome(cudaErrorInvalidValue);
    const guarded::Unlocked unlocked;
    if (cudaDeviceSynchronize() == cudaSuccess)
        memcpy(to, from, size);
    return outcome();
}

cudaError_t cudaDeviceSynchronize()
{
    const guarded::Unlocked unlocked;
    for (size_t i = 0; i < stream.size() && !sticky_error; i++)
        stream[i]();
    stream.clear();
    return outcome();
}

cudaError_t cudaStreamSynchronize(std::nullptr_t)
{
    return cudaDeviceSynchronize();
}

cudaError_t cudaGetLastError()
{
    const cudaError_t error = last_error;
    last_error = sticky_error;
    return error;
}

const char *cudaGetErrorString(cudaError_t error)
{
    return error == cudaErrorMemoryAllocation      ? "out of memory"
           : error == cudaErrorInitializationError ? "initialization error"
           : error == cudaErrorNoDevice            ? "no CUDA-capable device is detected"
           : error == cudaErrorIllegalAddress      ? "an illegal memory access was encountered"
                                                   : "invalid argument";
}

cudaError_t emulation::enqueue(std::function<void()> work)
{
    constexpr size_t QUEUE_LENGTH = 1024;
    if (stream.size() == QUEUE_LENGTH)
        cudaDeviceSynchronize();
    if (++launch_count == setting("EMULATED_FAULT_AT", 0))
        work = [] { sticky_error = cudaErrorIllegalAddress; };
    stream.push_back(std::move(work));
    return outcome();
}

cudaError_t emulation::launch(dim3 blocks, dim3 threads, std::function<void()> kernel)
{
    if (blocks.x - 1 >= INT32_MAX || blocks.y - 1 >= 65535 || blocks.z != 1 || threads.x - 1 >= 1024 ||
        threads.y * threads.z != 1)
        return outcome(cudaErrorInvalidConfiguration);
    return enqueue([=] { run_grid(blocks, threads.x, kernel); });
}
