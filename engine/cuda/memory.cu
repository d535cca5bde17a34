/* The caching allocator. cudaMalloc is slow and cudaFree waits for the GPU, so a freed block is kept for the
 * next request of its size class. Blocks go back to the driver when it runs short. */
#include <stdlib.h>

#include "engine/cuda/call.cuh"
#include "engine/cuda/families.cuh"

namespace
{

/* Classes are 512 bytes apart at first, and then eight to each doubling. */
constexpr int SMALLEST_SHIFT = 9, STEP_BITS = 3, CLASS_COUNT = 64 << STEP_BITS;
constexpr size_t LARGEST_REQUEST = (size_t)1 << 60;

struct SizeClass {
    int number;
    size_t size;
};

SizeClass class_of(size_t size)
{
    const size_t last = size - 1;
    const int shift = 63 - __builtin_clzll(last | 1 << (SMALLEST_SHIFT + STEP_BITS)) - STEP_BITS;
    return {((shift - SMALLEST_SHIFT) << STEP_BITS) + (int)(last >> shift), ((last >> shift) + 1) << shift};
}

struct Spare {
    void *data;
    Spare *next;
};

struct Cache {
    Spare *spares[CLASS_COUNT];
    size_t bytes;
} caches[TT_MAX_GPUS];

void *take(Spare **list)
{
    const Spare first = **list;
    free(*list);
    *list = first.next;
    return first.data;
}

Status ask_driver(int gpu, size_t size, void **data)
{
    Call call(gpu);
    if (call.is_well())
        call.check(cudaMalloc(data, size));
    return call.status;
}

} // namespace

Status allocate(int gpu, size_t size, void **data)
{
    if (size > LARGEST_REQUEST)
        return TT_NO_MEMORY;
    const SizeClass wanted = class_of(size);
    Cache &cache = caches[gpu];
    if (cache.spares[wanted.number]) {
        *data = take(&cache.spares[wanted.number]);
        cache.bytes -= wanted.size;
        return TT_OK;
    }
    Status status = ask_driver(gpu, wanted.size, data);
    if (status != TT_NO_MEMORY)
        return status;
    status = empty_cache(gpu);
    return status == TT_OK ? ask_driver(gpu, wanted.size, data) : status;
}

void release(int gpu, void *data, size_t size)
{
    Spare *spare = static_cast<Spare *>(malloc(sizeof(Spare)));
    if (!spare) {
        Call(gpu).check(cudaFree(data));
        return;
    }
    const SizeClass given = class_of(size);
    Cache &cache = caches[gpu];
    *spare = {data, cache.spares[given.number]};
    cache.spares[given.number] = spare;
    cache.bytes += given.size;
}

size_t cached_bytes(int gpu)
{
    return caches[gpu].bytes;
}

Status empty_cache(int gpu)
{
    Cache &cache = caches[gpu];
    if (cache.bytes == 0)
        return TT_OK;
    Call call(gpu);
    call.check(cudaDeviceSynchronize()); /* A kernel may still be using a spare block. */
    for (Spare *&list : cache.spares)
        while (list)
            call.check(cudaFree(take(&list)));
    cache.bytes = 0;
    return call.status;
}
