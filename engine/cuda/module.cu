/* The module's door, and what needs no kernel. */
#include <stdio.h>
#include <stdlib.h>

#include "engine/cuda/call.cuh"
#include "engine/cuda/families.cuh"
#include "engine/gpus.h"

template <cudaMemcpyKind direction> static Status transfer(int gpu, void *to, const void *from, size_t size)
{
    Call call(gpu);
    if (call.is_well())
        call.check(cudaMemcpy(to, from, size, direction));
    return call.status;
}

static Status synchronize(int gpu)
{
    Call call(gpu);
    call.check(cudaDeviceSynchronize());
    return call.status;
}

static Status describe(int gpu, GpuProperties *properties)
{
    cudaDeviceProp found;
    const cudaError_t error = cudaGetDeviceProperties(&found, gpu);
    if (error != cudaSuccess) {
        Call call(gpu); /* Only now, since choosing a GPU makes a context on it. */
        call.check(error);
        return call.status;
    }
    *properties = {"", found.major, found.minor, found.multiProcessorCount, (int64_t)found.totalGlobalMem};
    snprintf(properties->name, sizeof properties->name, "%s", found.name);
    return TT_OK;
}

static const Backend backend = {
    .version = TT_BACKEND_VERSION,
    .allocate = allocate,
    .release = release,
    .upload = transfer<cudaMemcpyHostToDevice>,
    .download = transfer<cudaMemcpyDeviceToHost>,
    .synchronize = synchronize,
    .last_fault = last_fault,
    .map = run_map,
    .range = run_range,
    .reduce = run_reduce,
    .scan = run_scan,
    .sort = run_sort,
    .gather = run_index,
    .scatter = run_index,
    .select = run_select,
    .product = run_product,
    .solve = run_solve,
};

/* NULL if cuda:0 can run the kernels. */
static const char *why_too_old()
{
    int major, minor;
    cudaError_t error = cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0);
    if (error == cudaSuccess)
        error = cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, 0);
    if (error != cudaSuccess)
        return cudaGetErrorString(error);
    if (10 * major + minor >= TT_OLDEST_ARCHITECTURE)
        return nullptr;
    static char reason[128];
    snprintf(reason, sizeof reason, "the GPU has compute capability %d.%d, and the module needs %d.%d", major,
             minor, TT_OLDEST_ARCHITECTURE / 10, TT_OLDEST_ARCHITECTURE % 10);
    return reason;
}

const char *tt_open_gpus(const Backend *cpu, Gpus *gpus)
{
    if (cpu->version != TT_BACKEND_VERSION)
        return "the module belongs to another version of tensortutor";
    setenv("CUDA_MODULE_LOADING", "LAZY", false); /* Each kernel is loaded at its first launch. */
    int count = 0;
    const cudaError_t error = cudaGetDeviceCount(&count);
    const char *refusal = error == cudaSuccess ? why_too_old() : cudaGetErrorString(error);
    if (!refusal)
        *gpus = {&backend, least<int>(count, TT_MAX_GPUS), false, describe, cached_bytes, empty_cache};
    return refusal;
}
