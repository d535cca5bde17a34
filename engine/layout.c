/* Questions about sizes and strides. */
#include <inttypes.h>

#include "engine/tensor.h"
#include "runtime/text.h"

__attribute__((noinline)) Shape tt_shape(Ints sizes)
{
    tt_expect_few_dims(sizes.count);
    Shape shape;
    shape.count = sizes.count;
    /* With constant indices the result is built in place. Copying one that was just written would stall. */
#pragma GCC unroll TT_MAX_DIMS
    for (int dim = 0; dim < TT_MAX_DIMS; dim++) {
        if (dim == sizes.count)
            break;
        shape.items[dim] = sizes.items[dim];
    }
    return shape;
}

const char *tt_ints_text(Ints ints)
{
    Text *text = tt_text();
    tt_append_char(text, '[');
    for (int i = 0; i < ints.count; i++)
        tt_appendf(text, "%s%" PRId64, i ? ", " : "", ints.items[i]);
    tt_append_char(text, ']');
    return text->bytes;
}

Shape tt_broadcast_shapes(Ints a, Ints b)
{
    Shape shape = tt_shape(a.count > b.count ? a : b);
    for (int back = 1; back <= a.count && back <= b.count; back++) {
        const int64_t size_a = a.items[a.count - back], size_b = b.items[b.count - back];
        if (size_a != size_b && size_a != 1 && size_b != 1)
            tt_raise(TT_RUNTIME_ERROR,
                     "The size of tensor a (%" PRId64 ") must match the size of tensor b (%" PRId64
                     ") at non-singleton dimension %d",
                     size_a, size_b, shape.count - back);
        shape.items[shape.count - back] = size_a == 1 ? size_b : size_a;
    }
    return tt_shape(tt_ints(&shape));
}

Shape tt_contiguous_strides(Ints sizes)
{
    Shape strides = tt_shape(sizes);
    int64_t stride = 1;
    for (int dim = sizes.count - 1; dim >= 0; dim--) {
        strides.items[dim] = stride;
        stride *= sizes.items[dim] > 1 ? sizes.items[dim] : 1;
    }
    return tt_shape(tt_ints(&strides));
}

void tt_expect_no_negative_size(Ints sizes)
{
    for (int dim = 0; dim < sizes.count; dim++)
        if (sizes.items[dim] < 0)
            tt_raise(TT_RUNTIME_ERROR, "Trying to create tensor with negative dimension %" PRId64 ": %s",
                     sizes.items[dim], tt_ints_text(sizes));
}

size_t tt_span_in_bytes(Ints sizes, Ints strides, DType dtype)
{
    tt_expect_no_negative_size(sizes);
    if (sizes.count != strides.count)
        tt_raise(TT_RUNTIME_ERROR, "dimensionality of sizes (%d) must match dimensionality of strides (%d)",
                 sizes.count, strides.count);
    int64_t span = 1, reach;
    bool overflows = false;
    for (int dim = 0; dim < sizes.count; dim++) {
        if (sizes.items[dim] == 0)
            return 0;
        overflows |= __builtin_mul_overflow(sizes.items[dim] - 1, strides.items[dim], &reach);
        overflows |= reach < 0 || __builtin_add_overflow(span, reach, &span);
    }
    if (overflows || __builtin_mul_overflow(span, (int64_t)tt_dtypes[dtype].size, &span))
        tt_raise(TT_RUNTIME_ERROR, "Storage size calculation overflowed with sizes=%s and strides=%s",
                 tt_ints_text(sizes), tt_ints_text(strides));
    return (size_t)span;
}

void tt_refuse_dim(int64_t dim, int count)
{
    tt_raise(TT_INDEX_ERROR,
             "Dimension out of range (expected to be in range of [%d, %d], but got %" PRId64 ")", -count,
             count - 1, dim);
}

int64_t tt_size(const Tensor *t, int64_t dim)
{
    if (t->ndim == 0)
        tt_raise(TT_INDEX_ERROR, "Dimension specified as %" PRId64 " but tensor has no dimensions", dim);
    return t->sizes[tt_wrap_dim(dim, t->ndim)];
}

bool tt_is_dense(const Tensor *t)
{
    /* Each step finds the dimension that continues the memory covered so far. */
    for (int64_t covered = 1; covered < t->numel;) {
        int dim = t->ndim - 1;
        while (dim >= 0 && (t->sizes[dim] == 1 || t->strides[dim] != covered))
            dim--;
        if (dim < 0)
            return false;
        covered *= t->sizes[dim];
    }
    return true;
}

void tt_expect_no_internal_overlap(const Tensor *out)
{
    for (int dim = 0; dim < out->ndim; dim++)
        if (out->strides[dim] == 0 && out->sizes[dim] > 1 && out->numel > 0)
            tt_raise(
                TT_RUNTIME_ERROR,
                "unsupported operation: more than one element of the written-to tensor refers to a single "
                "memory location. Please clone() the tensor before performing the operation.");
}

void tt_expect_no_partial_overlap(const Tensor *out, const Tensor *input)
{
    if (out->storage != input->storage || out == input || out->numel == 0 || input->numel == 0 ||
        !tt_is_dense(out) || !tt_is_dense(input))
        return;
    const int64_t out_size = (int64_t)tt_dtypes[out->dtype].size,
                  in_size = (int64_t)tt_dtypes[input->dtype].size;
    const int64_t out_begin = out->offset * out_size, out_end = out_begin + out->numel * out_size;
    const int64_t in_begin = input->offset * in_size, in_end = in_begin + input->numel * in_size;
    const bool coincide =
        out_begin == in_begin && out_end == in_end && tt_same_ints(tt_strides(out), tt_strides(input));
    if (!coincide && out_begin < in_end && in_begin < out_end)
        tt_raise(
            TT_RUNTIME_ERROR,
            "unsupported operation: some elements of the input tensor and the written-to tensor refer to a "
            "single memory location. Please clone() the tensor before performing the operation.");
}
