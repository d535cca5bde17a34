/* A planned walk over strided memory, as kernels see it. C and CUDA both read this header. */
#pragma once

#include "engine/dtype.h"

#ifdef __CUDACC__
#define TT_SHARED static __host__ __device__ inline
#else
#define TT_SHARED static inline
#endif

enum { TT_LOOP_DIMS = 16, TT_LOOP_OPERANDS = 4 };

typedef struct {
    char *data;
    DType dtype;
    int64_t strides[TT_LOOP_DIMS]; /* In bytes. */
} Operand;

/* Dimension 0 is the innermost. There is always at least one. */
typedef struct {
    int ndim, operand_count;
    int64_t numel;
    int64_t sizes[TT_LOOP_DIMS];
    Operand operands[TT_LOOP_OPERANDS];
} Loop;

/* Where each operand's element number `position` is. */
TT_SHARED void tt_locate(const Loop *loop, int64_t position, char **elements)
{
    for (int i = 0; i < loop->operand_count; i++)
        elements[i] = loop->operands[i].data;
    for (int dim = 0; dim < loop->ndim && position > 0; dim++) {
        const int64_t index = position % loop->sizes[dim];
        position /= loop->sizes[dim];
        for (int i = 0; i < loop->operand_count; i++)
            elements[i] += index * loop->operands[i].strides[dim];
    }
}
