#include "engine/overlap.h"

#include <stdlib.h>

#include "engine/iterator.h"

enum { MOST_ELEMENTS = 256 };

/* The greatest common divisor of `step` and t's strides. */
static int64_t common_step(const Tensor *t, int64_t step)
{
    for (int dim = 0; dim < t->ndim; dim++) {
        for (int64_t other = t->sizes[dim] > 1 ? t->strides[dim] : 0; other != 0;) {
            const int64_t rest = step % other;
            step = other;
            other = rest;
        }
    }
    return step;
}

bool tt_reads_own_writes(const Tensor *out, const Tensor *input)
{
    if (out->storage != input->storage || out->device != TT_CPU || out->dtype != input->dtype ||
        out->numel < 2 || out->numel > MOST_ELEMENTS || (tt_is_dense(out) && tt_is_dense(input)))
        return false;
    const int64_t step = common_step(out, common_step(input, 0));
    return step > 0 && (out->offset - input->offset) % step == 0; /* Two columns never meet. */
}

bool tt_repeats_own_elements(const Tensor *out)
{
    if (out->ndim < 2 || out->device != TT_CPU || out->numel < 2 || out->numel > MOST_ELEMENTS)
        return false;
    int64_t span = 0;
    for (int dim = 0; dim < out->ndim; dim++)
        span += (out->sizes[dim] - 1) * llabs(out->strides[dim]);
    return span > 0 && !tt_is_contiguous(out) && out->numel > span / llabs(common_step(out, 0)) + 1;
}

Tensor *tt_nth_element(const Tensor *t, const Tensor *out, int64_t n)
{
    const Shape places = tt_strides_following(tt_sizes(out), &out, 1);
    int64_t offset = t->offset;
    for (int dim = 0, of_out = out->ndim - t->ndim; dim < t->ndim; dim++, of_out++)
        if (t->sizes[dim] > 1)
            offset += n / places.items[of_out] % t->sizes[dim] * t->strides[dim];
    return tt_alias_strided(t, TT_EMPTY_INTS, TT_EMPTY_INTS, offset);
}
