/* A small CPU tensor as the kernels' Grid, for the ways past the iterator. */
#pragma once

#include "engine/cpu/convert.h"
#include "engine/tensor.h"

/* Its last two dimensions, broadcast; or, if `is_flat`, all of it as one row. */
static inline Grid tt_grid_of(const Tensor *t, bool is_flat)
{
    const int64_t width = tt_width(t->dtype);
    const int last = t->ndim - 1;
    if (is_flat)
        return (Grid){tt_data(t), t->dtype, last >= 0 ? width : 0, 0};
    return (Grid){tt_data(t), t->dtype, last >= 0 && t->sizes[last] > 1 ? t->strides[last] * width : 0,
                  last >= 1 && t->sizes[last - 1] > 1 ? t->strides[last - 1] * width : 0};
}
