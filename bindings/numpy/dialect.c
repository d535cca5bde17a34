/* NumPy's way with arguments: its parameter types, its complaints, and what goes around each call. */
#include <string.h>

#include "bindings/numpy/internal.h"
#include "bindings/overloads.h"
#include "bindings/registry.h"
#include "interp/modules/modules.h"
#include "interp/types/sequence.h"
#include "runtime/language.h"

static bool convert_view(Arg *arg)
{
    return (arg->object = np_as_array(arg->value, TT_NO_DTYPE));
}

static bool convert_array(Arg *arg)
{
    return (arg->object = np_forward(np_as_array(arg->value, TT_NO_DTYPE)));
}

static bool convert_reduced(Arg *arg)
{
    return py_as_tensor(arg->value) || convert_array(arg);
}

static bool is_sequence_of_items(Value value)
{
    const Tensor *t = py_as_array(value) ?: py_as_tensor(value);
    return t ? t->ndim > 0 : py_sequence(value) || py_is_range_or_deque(value);
}

TensorList *np_as_arrays(Value sequence)
{
    if (py_is_str(sequence))
        tt_unsupported(N_("a NumPy array of strings"));
    if (!is_sequence_of_items(sequence))
        tt_raise(TT_TYPE_ERROR, "The first input argument needs to be a sequence");
    const Sequence *items = py_collect_tuple(sequence).object;
    tt_charge(PY_ITEM_WORK * (int64_t)items->count);
    TensorList *list = tt_scratch(1, sizeof(TensorList) + items->count * sizeof(Tensor *));
    list->count = (int)items->count;
    for (int i = 0; i < list->count; i++)
        list->items[i] = np_forward(np_as_array(items->items[i], TT_NO_DTYPE));
    return list;
}

static bool convert_arrays(Arg *arg)
{
    return (arg->object = np_as_arrays(arg->value));
}

static Ints read_ints(const Value *values, size_t count)
{
    int64_t *items = tt_scratch(count + 1, sizeof(int64_t));
    for (size_t i = 0; i < count; i++)
        items[i] = py_as_index(values[i]);
    return (Ints){items, (int)count};
}

static bool convert_axes(Arg *arg)
{
    const Sequence *several = py_is(arg->value, &py_tuple_type) ? arg->value.object : NULL;
    arg->ints = several ? read_ints(several->items, several->count) : read_ints(&arg->value, 1);
    return true;
}

static bool convert_ints(Arg *arg)
{
    Value value = py_copy(arg->value);
    const Sequence *spread = py_is_exactly(value, &py_tuple_type) ? value.object : NULL;
    const Value first = spread && spread->count == 1 ? spread->items[0] : py_nothing();
    if (first.tag == PY_FLOAT || (!py_sequence(first) && is_sequence_of_items(first)))
        value = first;
    if (value.tag == PY_FLOAT)
        tt_raise(TT_TYPE_ERROR, "expected a sequence of integers or a single integer, got '%s'",
                 py_repr(value));
    const Sequence *several = is_sequence_of_items(value) ? py_collect_tuple(value).object : NULL;
    arg->ints = several ? read_ints(several->items, several->count) : read_ints(&value, 1);
    return true;
}

static bool convert_dtype(Arg *arg)
{
    return (arg->integer = np_as_dtype(arg->value));
}

static bool convert_order(Arg *arg)
{
    if (!py_is_str(arg->value))
        tt_raise(TT_TYPE_ERROR, "order must be str, not %s", py_type_name(arg->value));
    const char *order = py_chars(arg->value);
    if (strlen(order) != 1 || !strchr("CFAKcfak", *order))
        tt_raise(TT_VALUE_ERROR, "order must be one of 'C', 'F', 'A', or 'K' (got '%s')", order);
    return (arg->integer = *order & ~('a' - 'A'));
}

static bool convert_out(Arg *arg)
{
    if (py_sequence(arg->value))
        tt_unsupported("a tuple for NumPy's out=");
    if (!(arg->object = py_as_array(arg->value)))
        tt_raise(TT_TYPE_ERROR, "return arrays must be of ArrayType");
    return true;
}

static const ParameterType numpy_types[] = {
    {"View", convert_view, "array_like", &py_array_type},
    {"Array", convert_array, "array_like"},
    {"Reduced", convert_reduced, "array_like"},
    {"Arrays", convert_arrays, "sequence"},
    {"Ints", convert_ints, "tuple of ints"},
    {"Axes", convert_axes, "tuple of ints"},
    {"DType", convert_dtype, "dtype"},
    {"Order", convert_order, "str"},
    {"Out", convert_out, "numpy.ndarray"},
    {0},
};

/* NULL where NumPy's parameters are not on record. */
static const RealOverload *real_parameters(const Native *function)
{
    Module *const modules[] = {&numpy_module, &np_linalg_module, &np_random_module};
    const char *scope = function->owner == &py_array_type ? "numpy.ndarray" : NULL;
    for (size_t i = 0; i < TT_COUNT(modules); i++)
        if (py_same(py_module_member(modules[i], function->name), py_object(function)))
            scope = modules[i]->name;
    const RealOverloads found =
        scope ? find_real_overloads(tt_format("%s.%s", scope, py_name_text(function->name)))
              : (RealOverloads){0};
    return found.count ? found.items : NULL;
}

/* For a function that is not on record: the keywords that it may have, and our row may leave out. */
static bool may_be_real_keyword(const char *keyword)
{
    static const char keywords[] =
        " where initial order casting subok like device signature axes out copy ndmax ndmin mode kind stable "
        "mean correction method weights returned overwrite_input formatter floatmode sign legacy nanstr "
        "infstr sorter sparse equal_nan max_work optimize shape sorted descending override_repr axisa axisb "
        "axisc prepend append assume_unique strict verbose seed edge_order wrap end_values stat_length "
        "reflect_type ";
    return tt_is_among(keyword, keywords);
}

/* A Generator's methods are RandomState's, without the parameters that NumPy has added to them. */
static bool lacks_many_parameters(const Native *function)
{
    return function->owner && tt_ends_with(function->owner->name, ".Generator");
}

static _Noreturn void reject_keyword(const Native *function, const char *keyword, bool is_on_record)
{
    const char *name = py_name_text(function->name);
    if (!is_on_record && (may_be_real_keyword(keyword) || lacks_many_parameters(function)))
        tt_unsupported("%s= in NumPy's %s", keyword, name);
    /* The reducing methods pass their arguments on to helpers, which the message names. */
    const bool is_passed_on = function->owner && function->flags & TRIPS_TENSOR;
    const bool is_extreme = function->name == PY_NAME("max") || function->name == PY_NAME("min");
    tt_raise(TT_TYPE_ERROR, "%s%s() got an unexpected keyword argument '%s'",
             !is_passed_on ? ""
             : is_extreme  ? "_a"
                           : "_",
             name, keyword);
}

static void reject(const Native *function, const Call *call, Mismatch mismatch)
{
    const int given = call->count - call->keyword_count;
    const char *keyword =
        mismatch.kind == PY_UNKNOWN_KEYWORD ? py_name_text(call->keywords[mismatch.argument - given]) : NULL;
    const RealOverload *real = real_parameters(function);
    if (real && (keyword || mismatch.kind == PY_TOO_MANY) && !python_fault(real, call))
        tt_unsupported("%s in NumPy's %s", keyword ? tt_format("%s=", keyword) : "this many arguments",
                       py_name_text(function->name));
    if (keyword)
        reject_keyword(function, keyword, real);

    const Overload *overload = py_overload(function, function->overload_count - 1);
    if (!real && mismatch.kind == PY_TOO_MANY &&
        (py_is_str(call->values[given - 1]) || lacks_many_parameters(function)))
        tt_unsupported("this many arguments to NumPy's %s", py_name_text(function->name));
    int required = 0;
    for (int i = 0; i < overload->positional_count; i++)
        required += overload->parameters[i].required;
    const bool is_miscounted = mismatch.kind == PY_TOO_MANY ||
                               (mismatch.kind == PY_MISSING && overload->parameters[0].positional_only);
    if (is_miscounted && !function->owner && required < overload->positional_count)
        tt_raise(TT_TYPE_ERROR, "%s() takes from %d to %d positional arguments but %d %s given",
                 py_name_text(function->name), required, overload->positional_count, given,
                 given == 1 ? "was" : "were");
}

/* PyTorch's name for the operation, so that a rule about it covers both libraries. */
static const char *operation_named(const char *written)
{
    static const char renamed[] =
        " dot=matmul vdot=matmul array=tensor asarray=as_tensor astype=to copy=clone ravel=flatten "
        "identity=eye expand_dims=unsqueeze repeat=repeat_interleave power=pow mod=remainder around=round "
        "rint=round fabs=abs equal=eq not_equal=ne less=lt less_equal=le greater=gt greater_equal=ge "
        "array_equal=equal invert=bitwise_not left_shift=bitwise_left_shift right_shift=bitwise_right_shift "
        "append=cat array_split=split ascontiguousarray=contiguous take_along_axis=take_along_dim size=numel "
        "random=rand random_sample=rand standard_normal=randn permutation=randperm seed=manual_seed "
        "put_along_axis=scatter digitize=bucketize average=mean percentile=quantile radians=deg2rad "
        "degrees=rad2deg flatnonzero=nonzero ";
    const char *found = strstr(renamed, tt_format(" %s=", written));
    if (!found)
        return operation_of(py_name(written));
    found = strchr(found, '=') + 1;
    return py_name_text(py_name_sized(found, strcspn(found, " ")));
}

void np_announce(Operation *operation, const char *written, const Value *inputs, int count, bool in_place)
{
    *operation = (Operation){
        written, torch_observer ? operation_named(written) : written, inputs, NULL, count, in_place};
    trace_before(operation);
}

Value np_back_to_tensor(Value result)
{
    Tensor *t = np_as_own(result);
    if (!t)
        return result;
    return py_tensor(tt_alias(np_cast(np_forward(t), t->dtype == TT_BOOL ? TT_UINT8 : t->dtype)));
}

void np_expect_castable(const char *function, DType result, DType out)
{
    if (!np_casts_within_kind(result, out))
        np_raise(NP_CASTING_ERROR,
                 tt_format("Cannot cast ufunc '%s' output from dtype('%s') to dtype('%s') with casting rule "
                           "'same_kind'",
                           function, np_dtype_name(result), np_dtype_name(out)));
}

Value np_write_to_out(const char *function, Value out, Tensor *result)
{
    Tensor *t = out.object;
    np_expect_writable(t, "output array");
    np_expect_castable(function, result->dtype, t->dtype);
    const Shape shape = np_broadcast((Tensor *[]){result, t}, 2, NULL);
    if (!tt_same_ints(tt_ints(&shape), tt_sizes(t)))
        tt_raise(TT_VALUE_ERROR,
                 "non-broadcastable output operand with shape %s doesn't match the broadcast shape %s",
                 np_shape_text(tt_sizes(t)), np_shape_text(tt_ints(&shape)));
    np_assign(t, result);
    return out;
}

static Value deliver(const Native *function, Value out, Tensor *result)
{
    const char *name = py_name_text(function->name);
    if (!(function->flags & BROADCASTS_TO_OUT) && !tt_same_ints(tt_sizes(result), tt_sizes(out.object)))
        tt_raise(TT_VALUE_ERROR, "output array does not match result of %s", name);
    return np_write_to_out(name, out, result);
}

static Value hand_to_tensor(const Native *function, const Overload *overload, const Arg *arg)
{
    const Name keywords[] = {PY_NAME("axis"), PY_NAME("out")};
    if (function->flags & TRIPS_TENSOR)
        return py_call_method(arg[0].value, function->name,
                              &(Call){(Value[]){arg[1].value, py_none()}, keywords, 2, 2});
    Value values[PY_MAX_PARAMETERS];
    int count = 0;
    for (int i = 1; i < overload->count && py_given(arg[i]); i++)
        values[count++] = arg[i].value;
    return py_call_method(arg[0].value, function->name, &(Call){values, .count = count});
}

static Value in_order_of_input(Value result, const Arg *arg)
{
    Tensor *t = py_as_array(result), *model = arg[0].object;
    if (!t || t->ndim < 2)
        return result;
    if (model->storage->size == 0) /* NumPy's has strides of 0. */
        return np_array(tt_contiguous(t));
    if (t->ndim < model->ndim) {
        const Shape axes = np_axes(arg[1].ints, model->ndim, "");
        for (int i = 0; i < axes.count; i++)
            model = tt_narrow(model, axes.items[i], 0, model->sizes[axes.items[i]] > 0);
        model = model->numel > 0 ? tt_squeeze_dims(model, tt_ints(&axes)) : t;
    }
    return np_array(np_in_order_of(t, &model, 1));
}

static Value call_binding(const Native *function, const Overload *overload, const Arg *arg)
{
    const unsigned flags = overload->binding->flags;
    if (overload->count == 0)
        return overload->binding->call(arg);
    if (flags & (CALLS_TENSOR | TRIPS_TENSOR) && py_as_tensor(arg[0].value))
        return hand_to_tensor(function, overload, arg);
    if (flags & WRITES_FIRST && py_as_array(arg[0].value))
        np_expect_writable(arg[0].value.object, "assignment destination");

    /* A 0-d array is reduced along a lone 0 or -1, but not along a tuple that holds one. */
    if (flags & KEEPS_ORDER && overload->parameters[1].type->convert == convert_axes &&
        py_sequence(arg[1].value))
        np_axes(arg[1].ints, ((const Tensor *)arg[0].object)->ndim, "duplicate value in 'axis'");

    Value result = overload->binding->call(arg);
    result = flags & KEEPS_ORDER ? in_order_of_input(result, arg) : result;
    bool has_tensor = false;
    for (int i = 0; i < overload->count; i++) {
        if (overload->parameters[i].type->convert == convert_out && py_given(arg[i]))
            return deliver(function, arg[i].value, result.object);
        has_tensor |= py_as_tensor(arg[i].value) && (i == 0 || overload->parameters[i].positional_only);
    }
    if (has_tensor && flags & KEEPS_TENSOR)
        return np_back_to_tensor(result);
    if (flags & ENDS_IN_VIEW && py_as_array(result))
        return np_view_of_new(result.object);
    return np_note_view(result, arg[0].value, flags & GIVES_READ_ONLY);
}

static Value invoke(const Native *function, const Overload *overload, const Arg *arg)
{
    if (!torch_observer)
        return call_binding(function, overload, arg);
    return trace_call(operation_named(py_name_text(function->name)), overload->binding->flags & WRITES_FIRST,
                      function, overload, arg, call_binding);
}

const Dialect numpy_dialect = {numpy_types, NULL, reject, invoke};

Value np_call_unseen(Name function, const Call *call)
{
    static const Dialect unobserved = {numpy_types, NULL, reject, call_binding};
    Native copy = *(const Native *)py_module_member(&numpy_module, function).object;
    copy.dialect = &unobserved;
    return py_call_native(&copy, call);
}

void np_define_rows(Members *members, const Binding *table, unsigned form)
{
    for (; table->signature; table++)
        if (table->flags & form)
            py_define_function(members, py_binding_name(table), table, &numpy_dialect);
}
