/* One call into the back end: its GPU, its launches, its scratch memory and its status.
 * Everything runs in order on the default stream, so memory may be given back as soon as the last kernel that
 * uses it has been launched. After a failure, a call's further steps do nothing. */
#pragma once

#include <cuda_runtime.h>

#include "engine/backend.h"

#define INLINED __host__ __device__ __forceinline__
#define BY_VALUE const __grid_constant__ /* A kernel's argument, read where the launch put it. */

constexpr int THREADS = 256; /* In every block. */

template <class T> INLINED constexpr T least(T a, T b)
{
    return b < a ? b : a;
}

INLINED constexpr int64_t pieces_of(int64_t count, int64_t piece)
{
    return (count + piece - 1) / piece;
}

/* For a kernel with one thread for each item. */
inline dim3 blocks_for(int64_t threads)
{
    return dim3((unsigned)pieces_of(threads, THREADS));
}

__device__ __forceinline__ int64_t thread_number()
{
    return (int64_t)blockIdx.x * THREADS + threadIdx.x;
}

class Call
{
  public:
    explicit Call(int gpu);
    Call(const Call &) = delete;
    ~Call();

    const int gpu;
    Status status = TT_OK;

    bool is_well() const
    {
        return status == TT_OK;
    }

    /* Each returns whether all is still well. */
    bool check(cudaError_t error);
    bool fail(const char *fault);

    template <class... Parameters, class... Arguments>
    void launch(void (*kernel)(Parameters...), dim3 blocks, const Arguments &...arguments)
    {
        cudaLaunchConfig_t configuration = {};
        configuration.gridDim = blocks;
        configuration.blockDim = dim3(THREADS);
        if (is_well())
            check(cudaLaunchKernelEx(&configuration, kernel, arguments...));
    }

    /* Device memory that lasts as long as the call. */
    template <class T> T *scratch(int64_t count)
    {
        return static_cast<T *>(scratch_bytes((size_t)count * sizeof(T)));
    }

    /* A zeroed word that a kernel can write to the host, and what is in it once the GPU has caught up. */
    int64_t *open_mailbox();
    int64_t read_mailbox();
    /* The status of a call whose kernels write to the mailbox when they meet a bad value. */
    Status status_of_values();

  private:
    void *scratch_bytes(size_t size);

    static constexpr int MOST_SCRATCH = 6;
    struct {
        void *data;
        size_t size;
    } held[MOST_SCRATCH];
    int held_count = 0;
};

const char *last_fault();
