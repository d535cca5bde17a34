/* Gathers and scatters through an index. C and CUDA both read this header.
 *
 * The loop walks the dense side: what a gather writes, or what a scatter reads. Each of its elements is
 * paired with the one that lies `index * stride` bytes from the indexed operand's. A kernel never touches
 * memory through an index that is out of range; it returns TT_BAD_VALUE, and may have done part of the job.
 */
#pragma once

#include "engine/jobs/loop.h"

enum {
    TT_DENSE_OPERAND,
    TT_INDEXED_OPERAND,
    TT_INDEX_OPERAND
}; /* The first two have one dtype; the index is int64. */

typedef enum {
    /* The `gather` family's. */
    TT_TAKE,       /* dense = indexed */
    TT_ADD_OFFSET, /* dense += index * stride, in int64, with nothing indexed: merges several indices into
                      one. */
    /* The `scatter` family's. Where an index repeats, the CPU goes in the loop's order and a GPU in any. */
    TT_PUT,          /* indexed = dense */
    TT_PUT_SUM,      /* indexed += dense */
    TT_PUT_PRODUCT,  /* indexed *= dense */
    TT_PUT_GREATEST, /* These two pass on NaN. */
    TT_PUT_LEAST,
} IndexAction;

/* An index must lie in [lowest, limit); `wrap` is then added to a negative one. */
typedef struct {
    int64_t lowest, limit, wrap;
    int64_t stride;
} IndexRange;

typedef struct IndexJob {
    Loop loop;
    IndexAction action;
    IndexRange range;
} IndexJob;

TT_SHARED bool tt_index_fits(IndexRange range, int64_t index)
{
    return (uint64_t)index - (uint64_t)range.lowest < (uint64_t)range.limit - (uint64_t)range.lowest;
}

TT_SHARED int64_t tt_index_offset(IndexRange range, int64_t index)
{
    return (index + (index < 0 ? range.wrap : 0)) * range.stride;
}

/* What a scatter that combines leaves where `held` was. Bools combine as integers, and are then cast back. */
#define TT_COMBINE(action, held, value)                                    \
    ((action) == TT_PUT_SUM        ? (held) + (value)                      \
     : (action) == TT_PUT_PRODUCT  ? (held) * (value)                      \
     : (held) != (held)            ? (held)                                \
     : (action) == TT_PUT_GREATEST ? ((held) > (value) ? (held) : (value)) \
                                   : ((held) < (value) ? (held) : (value)))
