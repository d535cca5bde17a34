/* Counts, finds or moves the elements that a mask keeps. C and CUDA both read this header.
 *
 * The loop walks the mask in row-major order. `packed` is contiguous device memory that has a place for each
 * of the `count` elements kept, in that order. */
#pragma once

#include "engine/jobs/loop.h"

enum { TT_MASK_OPERAND, TT_MASKED_OPERAND }; /* The mask is bool: any byte but 0 keeps. */

typedef enum {
    TT_COUNT_KEPT, /* Sets *kept, in host memory, before it returns. The mask is the only operand. */
    TT_FIND_KEPT,  /* packed = int64 coordinates, as tt_write_coordinates lays them out. Likewise. */
    TT_PACK,       /* packed = masked */
    TT_UNPACK,     /* masked = packed */
} SelectAction;

typedef struct SelectJob {
    Loop loop;
    SelectAction action;
    int64_t *kept;
    char *packed;
    int64_t count;
    int ndim; /* The shape that coordinates are in, outermost first. */
    int64_t sizes[TT_LOOP_DIMS];
} SelectJob;

/* The kept element number `rank` is the loop's number `position`. Each dimension has a row of `count`. */
TT_SHARED void tt_write_coordinates(const SelectJob *job, int64_t rank, int64_t position)
{
    int64_t *coordinates = (int64_t *)job->packed + rank;
    for (int dim = job->ndim - 1; dim > 0; dim--) {
        coordinates[dim * job->count] = position % job->sizes[dim];
        position /= job->sizes[dim];
    }
    coordinates[0] = position;
}
