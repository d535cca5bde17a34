#include "engine/iterator.h"

#include <stdlib.h>

/* The tensor's stride, in elements, along a dimension of the shape to which it broadcasts. */
static inline int64_t broadcast_stride(const Tensor *t, Ints sizes, int dim)
{
    const int own = t ? dim - (sizes.count - t->ndim) : -1;
    return own >= 0 && t->sizes[own] == sizes.items[dim] ? t->strides[own] : 0;
}

/* Positive if `inner` belongs outside `outer`, negative if inside, and 0 if no tensor has a say. */
static int compare_dims(Ints sizes, const Tensor *const *tensors, int count, int inner, int outer)
{
    for (int i = 0; i < count; i++) {
        const int64_t inner_stride = llabs(broadcast_stride(tensors[i], sizes, inner));
        const int64_t outer_stride = llabs(broadcast_stride(tensors[i], sizes, outer));
        if (inner_stride == 0 || outer_stride == 0)
            continue;
        if (inner_stride != outer_stride)
            return inner_stride > outer_stride ? 1 : -1;
        if (sizes.items[inner] > sizes.items[outer])
            return 1;
    }
    return 0;
}

static void order_by_rows(int *order, int ndim)
{
    for (int i = 0; i < ndim; i++)
        order[i] = ndim - 1 - i;
}

/* Innermost first. The order is partial, so it takes this very sort to get PyTorch's strides. */
static void order_by_memory(int *order, Ints sizes, const Tensor *const *tensors, int count)
{
    order_by_rows(order, sizes.count);
    for (int next = 1; next < sizes.count; next++) {
        for (int moving = next, other = next - 1; other >= 0; other--) {
            const int comparison = compare_dims(sizes, tensors, count, order[other], order[moving]);
            if (comparison < 0)
                break;
            if (comparison > 0) {
                const int dim = order[other];
                order[other] = order[moving];
                order[moving] = dim;
                moving = other;
            }
        }
    }
}

Shape tt_strides_following(Ints sizes, const Tensor *const *tensors, int count)
{
    int order[TT_MAX_DIMS];
    order_by_memory(order, sizes, tensors, count);
    bool is_row_major = true;
    for (int i = 0; i < sizes.count; i++)
        is_row_major &= order[i] == sizes.count - 1 - i;

    Shape strides;
    strides.count = sizes.count;
    int64_t stride = 1;
    for (int i = 0; i < sizes.count; i++) {
        const int64_t size = sizes.items[order[i]];
        strides.items[order[i]] = stride;
        stride *= size == 0 && is_row_major ? 1 : size;
    }
    return tt_shape(tt_ints(&strides));
}

static void plan(Loop *loop, Ints sizes, const int *order, const Tensor *const *tensors, int count)
{
    loop->ndim = 0;
    loop->operand_count = count;
    loop->numel = loop->sizes[0] = 1;
    for (int i = 0; i < count; i++) {
        loop->operands[i].data = tensors[i] ? tt_data(tensors[i]) : NULL;
        loop->operands[i].dtype = tensors[i] ? tensors[i]->dtype : TT_NO_DTYPE;
        loop->operands[i].strides[0] = 0;
    }
    for (int position = 0; position < sizes.count; position++) {
        const int dim = order[position], next = loop->ndim;
        const int64_t size = sizes.items[dim];
        if (size == 1)
            continue;
        bool continues = next > 0;
        for (int i = 0; i < count; i++) {
            int64_t *strides = loop->operands[i].strides;
            strides[next] =
                broadcast_stride(tensors[i], sizes, dim) * (int64_t)tt_dtypes[loop->operands[i].dtype].size;
            continues = continues && strides[next] == strides[next - 1] * loop->sizes[next - 1];
        }
        if (continues)
            loop->sizes[next - 1] *= size;
        else
            loop->sizes[loop->ndim++] = size;
        loop->numel *= size;
    }
    if (loop->ndim == 0 || loop->numel == 0) {
        loop->ndim = 1;
        loop->sizes[0] = loop->numel;
    }
}

void tt_plan_loop(Loop *loop, Ints sizes, const Tensor *const *tensors, int count)
{
    int order[TT_MAX_DIMS];
    order_by_memory(order, sizes, tensors, count);
    plan(loop, sizes, order, tensors, count);
}

void tt_plan_ordered_loop(Loop *loop, Ints sizes, const Tensor *const *tensors, int count)
{
    int order[TT_MAX_DIMS];
    order_by_rows(order, sizes.count);
    plan(loop, sizes, order, tensors, count);
}
