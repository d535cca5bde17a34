/* The `out=` form of any function: the result is computed as usual, then moved. */
#include <string.h>

#include "bindings/registry.h"
#include "engine/autograd/autograd.h"
#include "runtime/memory.h"

/* The functions that will not cast their result, as most of arithmetic does. */
static const struct {
    const char *functions;
    const char *message; /* Of the result's dtype and the output's. */
    bool uses_c_names;
} exact_outputs[] = {
    {" abs absolute bitwise_not ceil fix floor frac neg negative round sgn "
     "sign "
     "trunc ",
     "Found dtype %2$s but expected %1$s"},
    {" amax amin ",
     "Expected the dtype for input and out to match, but got %s for input's dtype and %s for out's dtype."},
    {" dot vdot ", "result dtype %2$s does not match input dtype %1$s"},
    {" isneginf ", "isneginf does not support non-boolean outputs."},
    {" isposinf ", "isposinf does not support non-boolean outputs."},
    {" masked_select ", "masked_select(): self and result must have the same scalar type"},
    {" where ", "Expected out type to be %s but got %s"},
    {" addmm addmv aminmax argmax argmin baddbmm bmm bucketize cross cummax cummin cumprod cumsum det diag "
     "float_power gather heaviside histc index_add index_copy index_select inner inv inverse isin "
     "kthvalue matmul matrix_norm mean median mm mode msort multinomial mv nan_to_num "
     "nanmedian nanquantile nansum nonzero norm prod quantile scatter scatter_add scatter_reduce "
     "searchsorted "
     "signbit slogdet solve sort sum take take_along_dim tensordot topk tril triu vector_norm ",
     "Expected out tensor to have dtype %s, but got %s instead", true},
};

static void expect_castable(const char *function, DType result, DType out)
{
    const DTypeInfo *from = &tt_dtypes[result], *to = &tt_dtypes[out];
    const char *word = tt_format(" %s ", function);
    if (strstr(" all any ", word) && out != TT_BOOL && out != TT_UINT8)
        tt_raise(TT_RUNTIME_ERROR, "%s only supports bool tensor for result, got: %s", function,
                 to->scalar_name);
    if (strstr(" all any ", word))
        return;
    if (strstr(" cat concat concatenate stack ", word) && !tt_can_cast(result, out))
        tt_raise(TT_TYPE_ERROR, "torch.cat(): input types can't be cast to the desired output type %s",
                 to->scalar_name);
    for (size_t i = 0; i < TT_COUNT(exact_outputs); i++) {
        const bool uses_c_names = exact_outputs[i].uses_c_names;
        if (strstr(exact_outputs[i].functions, word))
            tt_raise(TT_RUNTIME_ERROR, exact_outputs[i].message,
                     uses_c_names ? from->c_name : from->scalar_name,
                     uses_c_names ? to->c_name : to->scalar_name);
    }
    if (!tt_can_cast(result, out))
        tt_raise(TT_RUNTIME_ERROR, "result type %s can't be cast to the desired output type %s",
                 from->scalar_name, to->scalar_name);
}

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
    if (result->dtype != out->dtype)
        expect_castable(function, result->dtype, out->dtype);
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
    return as_results_in_out(result);
}
