/* What a device provides: memory, and a few families of kernels.
 * Shapes, dtypes, messages and autograd live above this, once. A job is plain data that C and CUDA both read;
 * each family's header in engine/jobs/ defines its job and the scalar formulas that the back ends share.
 * A kernel never raises, and never calls the runtime. */
#pragma once

#include "engine/device.h"

typedef enum {
    TT_OK,
    TT_NO_MEMORY,
    TT_BAD_VALUE,    /* An index out of range, an integer division by zero: the job's header says which. */
    TT_DEVICE_FAULT, /* `last_fault` says what. */
} Status;

typedef struct MapJob MapJob;       /* Element-wise formulas, casts, copies and fills. */
typedef struct RangeJob RangeJob;   /* Evenly spaced values. */
typedef struct ReduceJob ReduceJob; /* Sums, products, extremes with their positions, variances. */
typedef struct ScanJob ScanJob;     /* Running sums, products and extremes. */
typedef struct SortJob SortJob;
typedef struct IndexJob IndexJob;     /* Gathers and scatters through index tensors. */
typedef struct SelectJob SelectJob;   /* Counts, finds or picks the elements that a mask keeps. */
typedef struct ProductJob ProductJob; /* Batched matrix products. */
typedef struct SolveJob SolveJob;     /* Batched LU: inverses, determinants, linear systems. */

enum { TT_BACKEND_VERSION = 1 };

/* Each function's `gpu` is the N of cuda:N, and 0 on the CPU. */
typedef struct {
    int version;
    Status (*allocate)(int gpu, size_t size, void **data);
    void (*release)(int gpu, void *data, size_t size);
    Status (*upload)(int gpu, void *device_data, const void *host_data, size_t size);
    Status (*download)(int gpu, void *host_data, const void *device_data, size_t size);
    Status (*synchronize)(int gpu);
    const char *(*last_fault)(void);

    Status (*map)(int gpu, const MapJob *job);
    Status (*range)(int gpu, const RangeJob *job);
    Status (*reduce)(int gpu, const ReduceJob *job);
    Status (*scan)(int gpu, const ScanJob *job);
    Status (*sort)(int gpu, const SortJob *job);
    Status (*gather)(int gpu, const IndexJob *job);
    Status (*scatter)(int gpu, const IndexJob *job);
    Status (*select)(int gpu, const SelectJob *job);
    Status (*product)(int gpu, const ProductJob *job);
    Status (*solve)(int gpu, const SolveJob *job);
} Backend;

const Backend *tt_backend(Device device);

static inline int tt_gpu_index(Device device)
{
    return device == TT_CPU ? 0 : (int)device - TT_CUDA;
}

/* Raises PyTorch's exception for a lack of memory or a fault. Returns false for TT_BAD_VALUE. */
bool tt_check_status(Device device, Status status);

/* Runs one family's kernel: TT_LAUNCH(t->device, map, &job). Charge the budget first. */
#define TT_LAUNCH(device, family, job) \
    tt_check_status(device, tt_backend(device)->family(tt_gpu_index(device), job))
