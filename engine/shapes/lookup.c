/* Launching gathers and scatters. */
#include "engine/backend.h"
#include "engine/iterator.h"
#include "engine/shapes/internal.h"
#include "runtime/budget.h"

bool tt_run_lookup(const Lookup *lookup, IndexAction action)
{
    const Tensor *operands[] = {[TT_DENSE_OPERAND] = lookup->dense,
                                [TT_INDEXED_OPERAND] = lookup->indexed,
                                [TT_INDEX_OPERAND] = lookup->index};
    const bool gathers = action < TT_PUT;
    IndexJob job;
    job.action = action;
    job.range = lookup->range;
    (gathers ? tt_plan_loop : tt_plan_ordered_loop)(&job.loop, lookup->sizes, operands, 3);
    if (job.loop.numel == 0)
        return true;
    enum { WORK_PER_ELEMENT = 3 }; /* Each may miss the cache. */
    tt_charge_elements(job.loop.numel > TT_UNLIMITED ? job.loop.numel : WORK_PER_ELEMENT * job.loop.numel);
    const Device device = lookup->dense->device;
    return gathers ? TT_LAUNCH(device, gather, &job) : TT_LAUNCH(device, scatter, &job);
}

int64_t tt_first_bad_index(Tensor *index, IndexRange range)
{
    const int64_t *values = (const int64_t *)tt_data(tt_on_host(index, TT_INT64));
    int64_t i = 0;
    while (i + 1 < index->numel && tt_index_fits(range, values[i]))
        i++;
    return values[i];
}

IndexRange tt_range_of_dim(const Tensor *t, int dim, bool allows_negative)
{
    const int64_t size = t->ndim ? t->sizes[dim] : 1, stride = t->ndim ? t->strides[dim] : 0;
    return (IndexRange){allows_negative ? -size : 0, size, size, stride * (int64_t)tt_dtypes[t->dtype].size};
}

Tensor *tt_index_on(Tensor *index, Device device)
{
    return tt_to(index, TT_INT64, device);
}

Node *tt_save_indexing(Node *node, int dim, Tensor *index)
{
    if (node) {
        *(int *)tt_state(node) = dim;
        tt_save(node, 0, index);
    }
    return node;
}

void tt_complain_of_index(ErrorKind kind, const char *prefix, int64_t index, int dim, int64_t size)
{
    tt_raise(kind, "%sindex %lld is out of bounds for dimension %d with size %lld", prefix, (long long)index,
             dim, (long long)size);
}
