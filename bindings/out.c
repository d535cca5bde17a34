/* The `out=` form of any function: the result is computed as usual, then moved. */
#include <string.h>

#include "bindings/overloads.h"
#include "bindings/registry.h"
#include "engine/autograd/autograd.h"
#include "engine/elementwise/elementwise.h"
#include "engine/mismatches.h"
#include "engine/shapes/shapes.h"
#include "engine/storage.h"
#include "runtime/memory.h"

/* How a function treats an output of another dtype than its result's. */
typedef struct {
    const char *functions; /* By their paths without "torch.". */
    enum { CASTS_SAFELY, CASTS_ANYHOW, CASTS_NOT } casting;
    const char *refusal; /* Of the result's dtype, the output's and the function. */
    bool uses_c_names;
    bool is_type_error;
} OutputRule;

/* The first is also for an exact call. */
static const OutputRule output_rules[] = {
    {"addmm addmv aminmax argmax argmin argsort baddbmm bmm cross diag gather index_add index_copy inverse "
     "isin linalg.cross linalg.det linalg.inv linalg.matmul linalg.matrix_power linalg.slogdet linalg.solve "
     "linalg.vector_norm log_softmax matmul matrix_power mm msort mv norm scatter scatter_add scatter_reduce "
     "slogdet softmax take_along_dim tril triu",
     CASTS_NOT, "Expected out tensor to have dtype %s, but got %s instead", true},
    {"abs absolute bitwise_not ceil clamp clamp_max clamp_min clip fix floor frac lerp neg negative round "
     "sgn sign trunc",
     CASTS_NOT, "Found dtype %2$s but expected %1$s"},
    {"amax amin", CASTS_NOT,
     "Expected the dtype for input and out to match, but got %s for input's dtype and %s for out's dtype."},
    {"bucketize searchsorted", CASTS_NOT,
     "torch.searchsorted(): output tensor's dtype is wrong, it can only be Int(int32) or Long(int64) "
     "depending on whether out_int32 flag is True, but we got output tensor's dtype %.0s%s and out_int32 "
     "flag "
     "is False"},
    {"cummax cummin logcumsumexp", CASTS_NOT, "expected scalar_type %s but found %s"},
    {"kthvalue", CASTS_NOT, "output values must be of same type as input"},
    {"mode", CASTS_NOT, "expected scalar type '%s' but got '%s' for values output"},
    {"dot vdot", CASTS_NOT, "result dtype %2$s does not match input dtype %1$s"},
    {"heaviside", CASTS_NOT, "heaviside is not yet implemented for tensors with different dtypes."},
    {"histc", CASTS_NOT,
     "torch.histogram: input tensor and hist tensor should have the same dtype, but got input %s and hist %s",
     true},
    {"index_select masked_select", CASTS_NOT,
     "%3$s(): self and result must have the same scalar type%1$.0s%2$.0s"},
    {"inner tensordot", CASTS_NOT,
     "tensordot: Expected the output tensor to have dtype %s, but got an output tensor with dtype %s"},
    {"isneginf isposinf signbit", CASTS_NOT, "%3$s does not support non-boolean outputs.%1$.0s%2$.0s"},
    {"linalg.matrix_norm linalg.norm", CASTS_NOT, "%3$s expected out tensor dtype %1$s but got: %2$s"},
    {"multinomial", CASTS_NOT, "multinomial expects %s tensor out, got: %s"},
    {"nan_to_num", CASTS_NOT, "nan_to_num: dtype of out: %2$s should be same as input: %1$s"},
    {"nanquantile quantile", CASTS_NOT, "quantile() out tensor must be same dtype as the input tensor"},
    {"nonzero", CASTS_NOT, "nonzero: Expected out tensor to have scalar type %s but got scalar type%s"},
    {"take", CASTS_NOT,
     "take(): self and out expected to have the same dtype, but got self.dtype = %s and out.dtype = %s"},
    {"where", CASTS_NOT, "Expected out type to be %s but got %s"},
    {"bernoulli", CASTS_ANYHOW},
    {"cat column_stack concat concatenate dstack hstack row_stack stack vstack", CASTS_SAFELY,
     "torch.cat(): input types can't be cast to the desired output type %.0s%s", .is_type_error = true},
    {"float_power", CASTS_NOT,
     "the output given to float_power has dtype %2$s but the operation's result requires dtype %1$s"},
    {"logsumexp", CASTS_SAFELY,
     "logsumexp(): Expected floating point type for result tensor, but got: %.0s%s"},
};

static const OutputRule *rule_for(const char *function)
{
    static const OutputRule usual = {"", CASTS_SAFELY,
                                     "result type %s can't be cast to the desired output type %s"};
    for (size_t i = 0; i < TT_COUNT(output_rules); i++)
        if (tt_is_among(function, output_rules[i].functions))
            return &output_rules[i];
    return &usual;
}

/* Slow: it searches PyTorch's overloads. A call whose output fits as it is does not need it. */
static const char *path_of(const OutCall *call)
{
    const char *path = real_path_of(call->function);
    return path ? path + strlen("torch.") : py_name_text(call->function->name);
}

static bool has_parameter(const Overload *overload, Name name)
{
    for (int i = 0; i < overload->count; i++)
        if (overload->parameters[i].name == name)
            return true;
    return false;
}

static bool is_factory(const OutCall *call)
{
    return has_parameter(call->overload, PY_NAME("requires_grad"));
}

bool takes_dtype_from_out(const OutCall *call, const Tensor *out)
{
    const Tensor *input = py_as_tensor(call->arg[0].value);
    if (!input || !has_parameter(call->overload, PY_NAME("dtype")))
        return true;
    if (call->function->name == PY_NAME("mean") || call->function->name == PY_NAME("nanmean"))
        return tt_is_floating(input->dtype) && tt_is_floating(out->dtype);
    return input->dtype == out->dtype || rule_for(path_of(call))->casting != CASTS_NOT;
}

/* With a 0-d operand, `inner` is `mul`. */
static bool is_scaling(const OutCall *call, const char *function)
{
    return tt_is_among(function, "inner") && (((const Tensor *)call->arg[0].object)->ndim == 0 ||
                                              ((const Tensor *)call->arg[1].object)->ndim == 0);
}

/* clamp with a tensor for a bound, lerp with a single weight, and a scaling. */
static bool promotes_after_all(const OutCall *call, const char *function)
{
    if (tt_is_among(function, "clamp clip"))
        return py_as_tensor(call->arg[1].value) || py_as_tensor(call->arg[2].value);
    if (tt_is_among(function, "clamp_max clamp_min"))
        return py_as_tensor(call->arg[1].value);
    if (tt_is_among(function, "lerp"))
        return ((const Tensor *)call->arg[2].object)->ndim == 0;
    return is_scaling(call, function);
}

/* 1 to any power is filled in, whatever the dtypes. True does not count as 1. */
static bool is_power_of_one(const OutCall *call, const char *function)
{
    const Scalar base = py_as_scalar(call->arg[0].value);
    return tt_is_among(function, "pow") && base.dtype && base.dtype != TT_BOOL && tt_scalar_real(base) == 1;
}

static void expect_castable(const OutCall *call, const Tensor *computed, DType out)
{
    const DType result = computed->dtype;
    const DTypeInfo *from = &tt_dtypes[result], *to = &tt_dtypes[out];
    const char *function = path_of(call);
    if (is_power_of_one(call, function))
        return;
    /* PyTorch picks the kernel for a lone variance by the output's dtype, and gives it the input. */
    if (tt_is_among(function, "std var") && result < TT_FLOAT32 && out >= TT_FLOAT32 &&
        computed->numel == 1 && ((const Tensor *)call->arg[0].object)->numel > 0)
        tt_raise(TT_RUNTIME_ERROR, "std_var_all: Unsupported dtype %s", from->scalar_name);
    if (tt_is_among(function, "all any")) {
        if (out != TT_BOOL && out != TT_UINT8)
            tt_raise(TT_RUNTIME_ERROR, "%s only supports bool tensor for result, got: %s", function,
                     to->scalar_name);
        return;
    }
    const OutputRule *rule = rule_for(promotes_after_all(call, function) ? "add" : function);
    rule = call->is_exact && rule->casting != CASTS_NOT ? &output_rules[0] : rule;
    if (rule->casting == CASTS_ANYHOW || (rule->casting == CASTS_SAFELY && tt_can_cast(result, out)))
        return;
    tt_raise(rule->is_type_error ? TT_TYPE_ERROR : TT_RUNTIME_ERROR, rule->refusal,
             rule->uses_c_names ? from->c_name : from->scalar_name,
             rule->uses_c_names ? to->c_name : to->scalar_name, function);
}

/* The operation that would do the writing in PyTorch, which is the one that autograd names. */
static const char *writer_of(const OutCall *call)
{
    static const struct {
        const char *functions, *writer;
    } writers[] = {
        {"column_stack concat concatenate dstack hstack row_stack vstack", "cat"},
        {"cross linalg.cross", "linalg_cross"},
        {"diff", "sub"},
        {"float_power square", "pow"},
        {"ger inner kron outer", "mul"},
        {"inverse linalg.inv", "linalg_inv_ex"},
        {"linalg.det", "_linalg_det"},
        {"linalg.matrix_power matrix_power", "matmul"},
        {"linalg.slogdet slogdet", "_linalg_slogdet"},
        {"linalg.solve", "_linalg_solve_ex"},
        {"linalg.vector_norm norm", "linalg_vector_norm"},
        {"msort", "sort"},
        {"nanmean", "nansum"},
        {"take_along_dim", "gather"},
    };
    const char *function = path_of(call);
    for (size_t i = 0; i < TT_COUNT(writers); i++)
        if (tt_is_among(function, writers[i].functions))
            return writers[i].writer;
    if (tt_is_among(function, "diag"))
        return ((const Tensor *)call->arg[0].object)->ndim == 1 ? "diag_embed" : "diagonal_copy";
    if (tt_is_among(function, "max min") && call->overload->count == 3)
        return tt_format("%simum", function);
    return py_name_text(py_binding_name(call->overload->binding));
}

/* Most functions lay out a resized output as they would a new result. */
static bool keeps_layout(const OutCall *call, const Tensor *result)
{
    if (!tt_is_dense(result) || tt_is_contiguous(result))
        return tt_is_dense(result);
    const char *function = path_of(call);
    return !tt_is_among(function, "kron linalg.matrix_power matrix_power nanquantile quantile") &&
           !(tt_is_among(function, "nan_to_num") && !tt_is_floating(result->dtype));
}

static void resize_output(const OutCall *call, Tensor *out, const Tensor *result)
{
    if (out->numel > 0 && !is_factory(call))
        tt_warn("UserWarning",
                "An output with one or more elements was resized since it had shape %s, which does not match "
                "the required output shape %s. This behavior is deprecated, and in a future PyTorch release "
                "outputs will not be resized unless they have zero elements. You can explicitly reuse an out "
                "tensor t by resizing it, inplace, to zero elements with t.resize_(0).",
                tt_ints_text(tt_sizes(out)), tt_ints_text(tt_sizes(result)));

    const Shape contiguous = tt_contiguous_strides(tt_sizes(result));
    const Ints strides = keeps_layout(call, result) ? tt_strides(result) : tt_ints(&contiguous);
    tt_grow_storage(out->storage, tt_room_needed(out, tt_sizes(result)));
    tt_rebind(out, tt_alias_strided(out, tt_sizes(result), strides, out->offset));
}

static OutGradients gradients_of(const OutCall *call)
{
    static const char *const functions[] = {
        [IGNORES_GRADIENTS] =
            "all any argmax argmin argsort bucketize eq ge greater greater_equal gt histc isin "
            "isneginf isposinf le less less_equal logical_and logical_not logical_or logical_xor "
            "lt multinomial ne nonzero not_equal searchsorted signbit",
        [LACKS_DERIVATIVE] =
            "bitwise_and bitwise_left_shift bitwise_not bitwise_or bitwise_right_shift bitwise_xor "
            "diag floor_divide gcd heaviside lcm log_softmax softmax",
        [RECORDS_COPY] = "inner linalg.matrix_norm linalg.norm nanquantile quantile tensordot",
    };
    const char *function = path_of(call);
    if (is_scaling(call, function))
        return REFUSES_GRADIENTS;
    for (OutGradients kind = IGNORES_GRADIENTS; kind < TT_COUNT(functions); kind++)
        if (tt_is_among(function, functions[kind]))
            return kind;
    return REFUSES_GRADIENTS;
}

static bool holds_tracked(Value value)
{
    const Sequence *several = py_sequence(value);
    for (size_t i = 0; several && i < several->count; i++)
        if (tt_is_tracked(py_as_tensor(several->items[i])))
            return true;
    return tt_is_tracked(py_as_tensor(value));
}

void check_before_computing(OutCall *call)
{
    const int last = call->overload->count - 1;
    bool is_tracked = false;
    for (int i = 0; i <= last; i++)
        is_tracked |= holds_tracked(call->arg[i].value);
    call->gradients = is_tracked ? gradients_of(call) : IGNORES_GRADIENTS;
    const bool is_underivable = call->gradients == LACKS_DERIVATIVE;
    Tensor *out = py_as_tensor(call->arg[last].value);
    if (call->gradients == REFUSES_GRADIENTS ||
        (is_underivable && tt_is_tracked(out) && (tt_is_leaf(out) || tt_base(out))))
        tt_raise(
            TT_RUNTIME_ERROR,
            "%s%s(): functions with out=... arguments don't support automatic differentiation, but one of "
            "the arguments requires grad.",
            is_underivable ? "aten::" : "", writer_of(call));
    if (out && call->function->name == PY_NAME("multinomial") && out->dtype != TT_INT64 &&
        tt_is_floating(((const Tensor *)call->arg[0].object)->dtype))
        expect_castable(call, tt_whole(0), out->dtype);
}

static void expect_resizable(const OutCall *call, const Tensor *out)
{
    if (call->gradients != RECORDS_COPY || !out->requires_grad)
        return;
    if (tt_is_among(path_of(call), "inner tensordot"))
        tt_raise(
            TT_RUNTIME_ERROR,
            "tensordot(): the 'out' tensor was specified and requires gradients, and its shape does not "
            "match "
            "the expected result. Either remove the 'out' argument, ensure it does not require gradients, or "
            "make sure its shape matches the expected output.");
    tt_expect_writable(out);
    tt_raise(TT_RUNTIME_ERROR, "cannot resize variables that require grad");
}

static void write_tensor(const OutCall *call, Tensor *out, Tensor *result)
{
    const bool fits = tt_same_ints(tt_sizes(out), tt_sizes(result));
    if (!fits)
        expect_resizable(call, out);
    tt_expect_no_internal_overlap(out);
    if (result->dtype != out->dtype)
        expect_castable(call, result, out->dtype);
    if (result->device != out->device)
        tt_refuse_devices(result->device, out->device);
    if (!fits)
        resize_output(call, out, result);
    if (call->gradients == RECORDS_COPY) {
        tt_copy_into(out, result);
        return;
    }
    tt_raw_copy(out, result);
    Tensor *written = tt_alias(out);
    if (call->gradients == LACKS_DERIVATIVE)
        tt_record_underivable(
            writer_of(call), written,
            (Tensor *[]){py_as_tensor(call->arg[0].value), py_as_tensor(call->arg[1].value), out}, 3);
    tt_take_history(out, written);
    if (result->requires_grad && is_factory(call))
        tt_set_requires_grad(out, true);
}

Value write_to_out(OutCall *call, Value out, Value result)
{
    Sequence *results = py_sequence(result);
    const Sequence *outs = py_sequence(out);
    if (results && call->function->name == PY_NAME("nonzero"))
        tt_raise(TT_RUNTIME_ERROR, "nonzero does not support the out kwarg when as_tuple is True");
    if (results ? !outs || outs->count != results->count : outs != NULL)
        tt_raise(TT_TYPE_ERROR, "%s(): argument 'out' must be %s, not %s", py_name_text(call->function->name),
                 results ? "tuple of Tensors" : "Tensor", py_type_name(out));
    if (!results) {
        write_tensor(call, out.object, result.object);
        return py_pooled(out);
    }
    call->is_exact = true;
    for (size_t i = 0; i < results->count; i++) {
        write_tensor(call, outs->items[i].object, results->items[i].object);
        py_store(&results->items[i], outs->items[i]);
    }
    return as_results_in_out(result);
}
