/* The CPU as a back end. Its memory functions serve the simulated GPU; the CPU's own tensors use the
 * runtime's allocator. */
#include <stdlib.h>
#include <string.h>

#include "engine/cpu/cpu.h"

enum { CACHE_LINE = 64 };

static Status allocate(int gpu, size_t size, void **data)
{
    if (size < 16 * CACHE_LINE)
        return (*data = malloc(size)) ? TT_OK : TT_NO_MEMORY;
    return posix_memalign(data, CACHE_LINE, size) == 0 ? TT_OK : TT_NO_MEMORY;
}

static void release(int gpu, void *data, size_t size)
{
    free(data);
}

static Status transfer(int gpu, void *destination, const void *source, size_t size)
{
    memcpy(destination, source, size);
    return TT_OK;
}

static Status synchronize(int gpu)
{
    return TT_OK;
}

static const char *last_fault(void)
{
    return "no error";
}

const Backend tt_cpu_backend = {
    .version = TT_BACKEND_VERSION,
    .allocate = allocate,
    .release = release,
    .upload = transfer,
    .download = transfer,
    .synchronize = synchronize,
    .last_fault = last_fault,
    .map = tt_cpu_map,
    .range = tt_cpu_range,
    .reduce = tt_cpu_reduce,
    .scan = tt_cpu_scan,
    .sort = tt_cpu_sort,
    .gather = tt_cpu_gather,
    .scatter = tt_cpu_scatter,
    .select = tt_cpu_select,
    .product = tt_cpu_product,
    .solve = tt_cpu_solve,
};
