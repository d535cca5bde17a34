/* The `out=` form of any function: the result is computed as usual, then moved. */
#include "bindings/registry.h"
#include "engine/autograd/autograd.h"

static void resize_output(Tensor *out, const Tensor *result)
{
    if (out->numel > 0)
        tt_warn("UserWarning",
                "An output with one or more elements was resized since it had shape %s, which does not match "
                "the required output shape %s. This behavior is deprecated, and in a future PyTorch release "
                "outputs will not be resized unless they have zero elements. You can explicitly reuse an out "
                "tensor t by resizing it, inplace, to zero elements with t.resize_(0).",
                tt_ints_text(tt_sizes(out)), tt_ints_text(tt_sizes(result)));

    const Shape contiguous = tt_contiguous_strides(tt_sizes(result));
    const Ints strides = tt_is_dense(result) ? tt_strides(result) : tt_ints(&contiguous);
    tt_grow_storage(out->storage, (size_t)(out->offset + result->numel) * tt_dtypes[out->dtype].size);
    tt_rebind(out, tt_alias_strided(out, tt_sizes(result), strides, out->offset));
}

static void write_tensor(const char *function, Tensor *out, const Tensor *result)
{
    if (tt_is_tracked(result) || tt_is_tracked(out))
        tt_raise(TT_RUNTIME_ERROR,
                 "%s(): functions with out=... arguments don't support automatic differentiation, but one of "
                 "the arguments requires grad.",
                 function);
    if (!tt_can_cast(result->dtype, out->dtype))
        tt_raise(TT_RUNTIME_ERROR, "result type %s can't be cast to the desired output type %s",
                 tt_dtypes[result->dtype].scalar_name, tt_dtypes[out->dtype].scalar_name);
    if (result->device != out->device)
        tt_raise(TT_RUNTIME_ERROR,
                 "Expected all tensors to be on the same device, but found at least two devices, %s and %s!",
                 tt_device_name(result->device), tt_device_name(out->device));
    tt_expect_writable(out);
    if (!tt_same_ints(tt_sizes(out), tt_sizes(result)))
        resize_output(out, result);
    tt_expect_no_internal_overlap(out);
    tt_raw_copy(out, result);
    tt_count_write(out);
}

Value write_to_out(const char *function, Value out, Value result)
{
    Sequence *results = py_sequence(result);
    const Sequence *outs = py_sequence(out);
    if (results ? !outs || outs->count != results->count : outs != NULL)
        tt_raise(TT_TYPE_ERROR, "%s(): argument 'out' must be %s, not %s", function,
                 results ? "tuple of Tensors" : "Tensor", py_type_name(out));
    if (!results) {
        write_tensor(function, out.object, result.object);
        return py_pooled(out);
    }
    for (size_t i = 0; i < results->count; i++) {
        write_tensor(function, outs->items[i].object, results->items[i].object);
        py_store(&results->items[i], outs->items[i]);
    }
    return result;
}
