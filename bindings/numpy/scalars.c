/* np.float64 and the other scalar types. A scalar is a 0-d tensor that never changes. */
#include <math.h>

#include "bindings/numpy/internal.h"

DType np_dtype_of_type(Value type)
{
    const uintptr_t distance = (uintptr_t)type.object - (uintptr_t)np_scalar_types;
    return type.tag == PY_OBJECT && distance < sizeof np_scalar_types ? (DType)(distance / sizeof(Type))
                                                                      : TT_NO_DTYPE;
}

Tensor *py_as_numpy_scalar(Value value)
{
    return value.tag == PY_OBJECT && np_dtype_of_type(py_object(py_face(value.object))) ? value.object : NULL;
}

static Value python_number(Value self)
{
    return py_scalar(tt_item(self.object));
}

static Value construct_scalar(Type *type, const Call *call)
{
    if (!np_dtype_of_type(py_object(type)))
        tt_raise(TT_TYPE_ERROR, "cannot create '%s' instances", type->name);
    if (call->count > 1 || call->keyword_count)
        tt_raise(TT_TYPE_ERROR, "%s() takes at most 1 argument (%d given)", type->name, call->count);
    const DType dtype = np_as_dtype(py_object(type));
    Value data = call->count ? call->values[0] : py_int(0);
    if (py_is_str(data) && dtype != TT_BOOL)
        data = py_call(py_object(tt_is_floating(dtype) ? &py_float_type : &py_int_type), PY_CALL(data));
    Operation operation;
    np_announce(&operation, "array", &data, 1, false);
    return trace_after(&operation, np_result(np_as_array(data, dtype)));
}

static void repr_scalar(Text *out, Value self)
{
    const DType dtype = ((const Tensor *)self.object)->dtype;
    tt_append(out, dtype == TT_BOOL ? "np." : tt_format("np.%s(", np_dtype_name(dtype)));
    np_append_scalar(out, self);
    tt_append(out, dtype == TT_BOOL ? "_" : ")");
}

static uint64_t hash_scalar(Value self)
{
    return py_hash(python_number(self));
}

static Value index_scalar(Value self, Value key)
{
    if (!py_is_none(key) && !py_same(key, py_ellipsis()) && !py_is(key, &py_tuple_type))
        tt_raise(TT_INDEX_ERROR, "invalid index to scalar variable.");
    return np_get_item(np_array(self.object), key);
}

static Value refuse_iteration(Value self)
{
    tt_raise(TT_TYPE_ERROR, "'%s' object is not iterable", py_type_name(self));
}

static Value bind_round(const Arg *arg)
{
    if (py_given(arg[1]))
        return np_result(np_round(arg[0].object, arg[1].integer));
    return py_unary(PY_TO_INT, np_result(np_round(arg[0].object, 0)));
}

static Value bind_is_integer(const Arg *arg)
{
    const double real = tt_scalar_real(tt_item(arg[0].object));
    return py_bool(isfinite(real) && real == floor(real));
}

static void define_number(Members *members)
{
    static const Binding methods[] = {
        {"__round__(Array self, int? ndigits=None)", bind_round, 0, "Rounds, with halves going to even."},
        {"is_integer(Array self, /)", bind_is_integer, 0, "Whether it is a whole number."},
        {0},
    };
    py_define_functions(members, methods, &numpy_dialect);
}

static Type generic_type = {
    PY_STATIC_TYPE,
    .name = "numpy.generic",
    .module = "numpy",
    .doc = "One element of an array.",
    .define = np_define_members,
    .slots = {.construct = construct_scalar,
              .repr = repr_scalar,
              .str = np_append_scalar,
              .format = np_format,
              .hash = hash_scalar,
              .truth = np_truth,
              .binary = np_binary,
              .unary = np_unary_slot,
              .get_item = index_scalar,
              .iterate = refuse_iteration,
              .get_property = np_get_property},
};

#define SCALAR_TYPE(type_name, parent, ...)                                                         \
    {                                                                                               \
        PY_STATIC_TYPE, .name = "numpy." type_name, .module = "numpy", .base = &parent, __VA_ARGS__ \
    }

static Type number_type = SCALAR_TYPE("number", generic_type, .define = define_number);
static Type integer_type = SCALAR_TYPE("integer", number_type);
static Type signed_type = SCALAR_TYPE("signedinteger", integer_type);
static Type unsigned_type = SCALAR_TYPE("unsignedinteger", integer_type);
static Type inexact_type = SCALAR_TYPE("inexact", number_type);
static Type floating_type = SCALAR_TYPE("floating", inexact_type);

Type np_scalar_types[TT_DTYPE_COUNT] = {
    [TT_BOOL] = SCALAR_TYPE("bool", generic_type),
    [TT_UINT8] = SCALAR_TYPE("uint8", unsigned_type),
    [TT_INT8] = SCALAR_TYPE("int8", signed_type),
    [TT_INT16] = SCALAR_TYPE("int16", signed_type),
    [TT_INT32] = SCALAR_TYPE("int32", signed_type),
    [TT_INT64] = SCALAR_TYPE("int64", signed_type),
    [TT_FLOAT16] = SCALAR_TYPE("float16", floating_type),
    [TT_FLOAT32] = SCALAR_TYPE("float32", floating_type),
    [TT_FLOAT64] = SCALAR_TYPE("float64", floating_type),
};

static Value get_true(Value module)
{
    return np_result(np_number(tt_truth(true), TT_BOOL));
}

static Value get_false(Value module)
{
    return np_result(np_number(tt_truth(false), TT_BOOL));
}

void np_define_scalar_types(Members *numpy)
{
    static const Property truths[] = {{"True_", get_true}, {"False_", get_false}, {0}};
    static const Type *const families[] = {&generic_type,  &number_type,  &integer_type, &signed_type,
                                           &unsigned_type, &inexact_type, &floating_type};
    static const struct {
        const char *name;
        DType dtype;
    } aliases[] = {{"bool_", TT_BOOL},   {"ubyte", TT_UINT8},    {"byte", TT_INT8},     {"short", TT_INT16},
                   {"intc", TT_INT32},   {"int_", TT_INT64},     {"intp", TT_INT64},    {"long", TT_INT64},
                   {"half", TT_FLOAT16}, {"single", TT_FLOAT32}, {"double", TT_FLOAT64}};
    py_define_properties(numpy, truths);
    for (size_t i = 0; i < TT_COUNT(families); i++)
        py_define(numpy, families[i]->name + sizeof "numpy", py_object(families[i]));
    for (DType dtype = TT_BOOL; dtype < TT_DTYPE_COUNT; dtype++)
        if (np_scalar_types[dtype].name)
            py_define(numpy, np_dtype_name(dtype), py_object(&np_scalar_types[dtype]));
    for (size_t i = 0; i < TT_COUNT(aliases); i++)
        py_define(numpy, aliases[i].name, py_object(&np_scalar_types[aliases[i].dtype]));
}
