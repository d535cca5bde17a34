/* Tensors from data, filled tensors and ranges. */
#include "bindings/exotic/exotic.h"
#include "bindings/numpy/numpy.h"
#include "bindings/objects.h"
#include "bindings/torch/factories.h"
#include "bindings/torch/formats.h"
#include "engine/autograd/autograd.h"
#include "engine/create/create.h"
#include "engine/shapes/shapes.h"

enum { DTYPE, LAYOUT, DEVICE, PIN_MEMORY, REQUIRES_GRAD, MEMORY_FORMAT };

Options read_options(const Arg *arg, const Tensor *model)
{
    if (arg[PIN_MEMORY].flag)
        tt_unsupported("pin_memory=True");
    Options options = {(DType)arg[DTYPE].integer, (Device)arg[DEVICE].integer};
    if (model) {
        options.dtype = options.dtype ? options.dtype : model->dtype;
        options.device = options.device ? options.device : model->device;
    }
    return options;
}

Tensor *allocate_like(const Tensor *model, const Arg *arg)
{
    const Options options = read_options(arg, model);
    return allocate_in_format(model, (MemoryFormat)arg[MEMORY_FORMAT].integer, options.dtype, options.device);
}

Tensor *with_requires_grad(Tensor *t, bool requires_grad)
{
    if (!requires_grad)
        return t;
    if (!tt_is_floating(t->dtype))
        tt_raise(TT_RUNTIME_ERROR, "Only Tensors of floating point and complex dtype can require gradients");
    tt_set_requires_grad(t, true);
    return t;
}

Value finish_factory(Tensor *t, const Arg *arg)
{
    return py_tensor(with_requires_grad(t, arg[REQUIRES_GRAD].flag));
}

static Tensor *alias_of_array(Value data)
{
    const Tensor *array = data.object;
    for (int dim = 0; dim < array->ndim; dim++)
        if (array->strides[dim] < 0 && array->storage->size > 0)
            tt_raise(
                TT_VALUE_ERROR,
                "At least one stride in the given numpy array is negative, and tensors with negative "
                "strides are not currently supported. (You can probably work around this by making a copy "
                "of your array  with array.copy().) ");
    Tensor *t = tt_alias_counted_apart(array);
    t->is_inference = tt_settings.inference_mode;
    for (int dim = 0; dim < t->ndim && t->storage->size == 0; dim++)
        t->strides[dim] = 0; /* As NumPy has them for an array without memory. */
    return t;
}

Tensor *shared_with_array(Value array, DType dtype, Device device)
{
    return tt_to(alias_of_array(array), dtype, device ? device : tt_settings.default_device);
}

static Tensor *copy_of_data(Value data, DType dtype, Device device)
{
    const Tensor *source = py_as_array(data) ? alias_of_array(data) : py_as_tensor(data);
    if (!source)
        return tt_placed(py_tensor_from_data(data, dtype), device);
    if (!device && tt_settings.default_device != TT_CPU)
        device = tt_settings.default_device;
    Tensor *copy = tt_allocate_like(source, dtype, device);
    tt_raw_copy(copy, source);
    return copy;
}

static void warn_of_copy(Value data, const char *function)
{
    if (py_as_tensor(data))
        tt_warn("UserWarning",
                "To copy construct from a tensor, it is recommended to use sourceTensor.detach().clone() or "
                "sourceTensor.detach().clone().requires_grad_(True), rather than %s(sourceTensor).",
                function);
}

static Value bind_tensor(const Arg *arg)
{
    enum { DATA, ITS_DTYPE, ITS_DEVICE, PINNED, TRACKED };
    if (arg[PINNED].flag)
        tt_unsupported("pin_memory=True");
    const Value data = arg[DATA].value;
    const DType dtype = (DType)arg[ITS_DTYPE].integer;
    const Device device = (Device)arg[ITS_DEVICE].integer;
    warn_of_copy(data, "torch.tensor");
    Tensor *t = py_as_cells(data) ? copy_of_data(data, dtype, device) : real_tensor_from_data(data, dtype);
    if (t)
        return py_tensor(with_requires_grad(py_as_cells(data) ? t : tt_placed(t, device), arg[TRACKED].flag));
    if (arg[TRACKED].flag || device > TT_CPU)
        tt_unsupported("complex tensors with gradients or on a GPU");
    return complex_from_data(data, TT_NO_DTYPE);
}

static Value bind_new_tensor(const Arg *arg)
{
    enum { SELF, DATA, REST };
    const Options options = read_options(arg + REST, arg[SELF].object);
    if (py_given(arg[REST + LAYOUT]))
        tt_raise(TT_TYPE_ERROR, "new_tensor() got an unexpected keyword argument 'layout'");
    warn_of_copy(arg[DATA].value, "tensor.new_tensor");
    return finish_factory(copy_of_data(arg[DATA].value, options.dtype, options.device), arg + REST);
}

static Tensor *as_tensor(const Arg *arg)
{
    enum { DATA, ITS_DTYPE, ITS_DEVICE };
    const Value data = arg[DATA].value;
    const DType dtype = (DType)arg[ITS_DTYPE].integer;
    const Device device = (Device)arg[ITS_DEVICE].integer;
    if (py_as_tensor(data))
        return tt_to(data.object, dtype, device);
    return py_as_array(data) ? shared_with_array(data, dtype, device) : copy_of_data(data, dtype, device);
}

static Value bind_as_tensor(const Arg *arg)
{
    return py_tensor(as_tensor(arg));
}

_Noreturn static void refuse_to_alias(const Tensor *source, const Tensor *copy)
{
    if (!source)
        tt_raise(TT_VALUE_ERROR, "can't alias arbitrary sequence into a tensor.");
    if (source->device != copy->device)
        tt_raise(TT_VALUE_ERROR, "can't alias tensor from device '%s' to '%s'.",
                 tt_device_name(source->device), tt_device_name(copy->device));
    tt_raise(TT_VALUE_ERROR, "can't alias tensor with dtype '%s' into dtype '%s'.",
             tt_dtypes[source->dtype].scalar_name, tt_dtypes[copy->dtype].scalar_name);
}

static Value bind_asarray(const Arg *arg)
{
    enum { DATA, ITS_DTYPE, ITS_DEVICE, COPY, TRACKED };
    Tensor *number = py_as_numpy_scalar(arg[DATA].value); /* Only here is it cast as an array is. */
    Tensor *t = number ? copy_of_data(py_tensor(tt_alias(number)), (DType)arg[ITS_DTYPE].integer,
                                      (Device)arg[ITS_DEVICE].integer)
                       : as_tensor(arg);
    const Tensor *source = py_as_cells(arg[DATA].value);
    const bool shares = source && source->storage == t->storage;
    if (py_given(arg[COPY]) && !arg[COPY].flag && !shares)
        refuse_to_alias(source, t);
    const bool is_bare_array = py_as_array(arg[DATA].value) && t->ndim == 0; /* It is read as a number. */
    if ((arg[COPY].flag || is_bare_array) && shares)
        t = tt_clone(t);
    if (py_given(arg[TRACKED]) && !arg[TRACKED].flag) {
        if (!tt_is_leaf(t))
            return py_tensor(tt_detach(t));
        tt_set_requires_grad(t, false); /* Of the caller's own tensor, unless it was copied. */
    }
    return py_tensor(with_requires_grad(t, arg[TRACKED].flag && !t->requires_grad));
}

static Value bind_from_numpy(const Arg *arg)
{
    if (!py_as_array(arg[0].value))
        tt_raise(TT_TYPE_ERROR, "expected np.ndarray (got %s)", py_type_name(arg[0].value));
    return py_tensor(alias_of_array(arg[0].value));
}

static Value bind_new(const Arg *arg)
{
    enum { SELF, VALUES, ITS_DEVICE };
    const Sequence *values = py_collect(arg[VALUES].value);
    Call call = {values->items, (const Name[]){PY_NAME("device")}, (int)values->count};
    if (py_given(arg[ITS_DEVICE])) {
        py_list_append(py_object(values), arg[ITS_DEVICE].value);
        call = (Call){values->items, call.keywords, call.count + 1, 1};
    }
    return new_tensor_like(arg[SELF].object, &call);
}

/* What a row's variant fills with. */
typedef enum { WITH_ZEROS, WITH_ONES, WITH_NOTHING, WITH_ARGUMENT } Filling;

/* `arg` is the fill value, where there is one. Returns where the options start. */
static const Arg *options_after(Filling filling, const Arg *arg)
{
    return filling == WITH_ARGUMENT ? arg + 1 : arg;
}

static Value fill_new(Tensor *t, Filling filling, const Arg *arg)
{
    if (filling == WITH_NOTHING) {
        tt_leave_uninitialised(t);
    } else if (filling == WITH_ARGUMENT) {
        tt_expect_filling(t, scalar_arg(*arg));
        tt_raw_fill(t, scalar_arg(*arg));
    } else {
        tt_raw_fill(t, tt_integer(filling == WITH_ONES));
    }
    return finish_factory(t, options_after(filling, arg));
}

static Value bind_filled(const Arg *arg)
{
    enum { SIZE, REST };
    const Filling filling = (Filling)py_variant(arg);
    const Ints sizes = arg[SIZE].ints;
    for (int dim = 0; filling == WITH_ZEROS && dim < sizes.count; dim++)
        if (sizes.items[dim] < 0)
            tt_raise(TT_RUNTIME_ERROR, "zeros: Dimension size must be non-negative.");

    Options options = read_options(options_after(filling, arg + REST), NULL);
    if (!options.dtype)
        options.dtype = tt_dtype_for(filling == WITH_ARGUMENT ? scalar_arg(arg[REST]) : tt_real(0));
    return fill_new(tt_allocate(sizes, options.dtype, options.device), filling, arg + REST);
}

static Value bind_filled_like(const Arg *arg)
{
    enum { INPUT, REST };
    const Filling filling = (Filling)py_variant(arg);
    return fill_new(allocate_like(arg[INPUT].object, options_after(filling, arg + REST)), filling,
                    arg + REST);
}

static Value bind_new_filled(const Arg *arg)
{
    enum { SELF, SIZE, REST };
    const Filling filling = (Filling)py_variant(arg);
    const Options options = read_options(options_after(filling, arg + REST), arg[SELF].object);
    return fill_new(tt_allocate(arg[SIZE].ints, options.dtype, options.device), filling, arg + REST);
}

static Value bind_empty_strided(const Arg *arg)
{
    enum { SIZE, STRIDE, REST };
    if (arg[SIZE].ints.count != arg[STRIDE].ints.count)
        tt_raise(TT_RUNTIME_ERROR, "dimensionality of sizes (%d) must match dimensionality of strides (%d)",
                 arg[SIZE].ints.count, arg[STRIDE].ints.count);
    for (int dim = 0; dim < arg[STRIDE].ints.count; dim++)
        if (arg[STRIDE].ints.items[dim] < 0)
            tt_unsupported("a negative stride");
    const Options options = read_options(arg + REST, NULL);
    Tensor *t = tt_allocate_strided(arg[SIZE].ints, arg[STRIDE].ints, tt_dtype_or_default(options.dtype),
                                    options.device);
    tt_leave_uninitialised(tt_whole_storage(t));
    return finish_factory(t, arg + REST);
}

static Value bind_scalar_tensor(const Arg *arg)
{
    enum { VALUE, REST };
    const Options options = read_options(arg + REST, NULL);
    return fill_new(tt_allocate(TT_EMPTY_INTS, tt_dtype_or_default(options.dtype), options.device),
                    WITH_ARGUMENT, arg + VALUE);
}

static Value bind_eye(const Arg *arg)
{
    enum { ROWS, COLUMNS, REST };
    const Options options = read_options(arg + REST, NULL);
    const int64_t columns = arg[py_given(arg[COLUMNS]) ? COLUMNS : ROWS].integer;
    return finish_factory(tt_eye(arg[ROWS].integer, columns, options.dtype, options.device), arg + REST);
}

static Value bind_arange_to(const Arg *arg)
{
    enum { END, REST };
    const Options options = read_options(arg + REST, NULL);
    return finish_factory(
        tt_arange(tt_integer(0), scalar_arg(arg[END]), tt_integer(1), options.dtype, options.device),
        arg + REST);
}

static Value bind_range(const Arg *arg)
{
    enum { START, END, STEP, REST };
    const bool includes_end = py_variant(arg);
    if (includes_end)
        tt_warn("UserWarning",
                "torch.range is deprecated and will be removed in a future release because its "
                "behavior is inconsistent with Python's range builtin. Instead, use torch.arange, "
                "which produces values in [start, end).");
    const Options options = read_options(arg + REST, NULL);
    Tensor *t = (includes_end ? tt_closed_range : tt_arange)(
        scalar_arg(arg[START]), scalar_arg(arg[END]), scalar_arg(arg[STEP]), options.dtype, options.device);
    return finish_factory(t, arg + REST);
}

static Value bind_linspace(const Arg *arg)
{
    enum { START, END, STEPS, REST };
    const Options options = read_options(arg + REST, NULL);
    return finish_factory(tt_linspace(scalar_arg(arg[START]), scalar_arg(arg[END]), arg[STEPS].integer,
                                      options.dtype, options.device),
                          arg + REST);
}

static Value bind_logspace(const Arg *arg)
{
    enum { START, END, STEPS, BASE, REST };
    const Options options = read_options(arg + REST, NULL);
    return finish_factory(tt_logspace(scalar_arg(arg[START]), scalar_arg(arg[END]), arg[STEPS].integer,
                                      arg[BASE].real, options.dtype, options.device),
                          arg + REST);
}

static const Binding bindings[] = {
    {"tensor(object data, *, DType? dtype=None, Device? device=None, bool pin_memory=False, "
     "bool requires_grad=False)",
     bind_tensor, AS_FUNCTION, "Makes a tensor by copying a number, nested lists or an array."},
    {"as_tensor(object data, *, DType? dtype=None, Device? device=None)", bind_as_tensor, AS_FUNCTION,
     "Makes a tensor that shares the data's memory where it can, and copies otherwise."},
    {"asarray(object obj, *, DType? dtype=None, Device? device=None, bool? copy=None, bool? "
     "requires_grad=None)",
     bind_asarray, AS_FUNCTION, "Makes a tensor from data, sharing its memory unless told to copy."},
    {"from_numpy(object ndarray, /)", bind_from_numpy, AS_FUNCTION,
     "Makes a tensor that shares a NumPy array's memory."},
    {"new_tensor(Tensor self, object data, *, " OPTIONS ")", bind_new_tensor, AS_METHOD,
     "Makes a tensor from data, with this one's dtype and device."},
    {"new(Tensor self, *args, Device? device=None)", bind_new, AS_METHOD,
     "Makes a tensor from a list or from sizes, with this one's dtype and device."},
    {"scalar_tensor(Scalar s, *, " OPTIONS ")", bind_scalar_tensor, AS_FUNCTION,
     "Makes a tensor of no dimensions from a number."},

    {"zeros(Ints... size, *, " OPTIONS ")", bind_filled, FACTORY, "Makes a tensor of zeros.", WITH_ZEROS},
    {"ones(Ints... size, *, " OPTIONS ")", bind_filled, FACTORY, "Makes a tensor of ones.", WITH_ONES},
    {"empty(Ints... size, *, " LIKE_OPTIONS ")", bind_filled, FACTORY,
     "Makes a tensor without setting its values.", WITH_NOTHING},
    {"full(Ints size, Scalar fill_value, *, " OPTIONS ")", bind_filled, FACTORY,
     "Makes a tensor with one value everywhere.", WITH_ARGUMENT},
    {"empty_strided(Ints size, Ints stride, *, " OPTIONS ")", bind_empty_strided, AS_FUNCTION,
     "Makes a tensor with the given strides, without setting its values."},

    {"zeros_like(Tensor input, *, " LIKE_OPTIONS ")", bind_filled_like, AS_FUNCTION,
     "Makes zeros with the input's shape, dtype and device.", WITH_ZEROS},
    {"ones_like(Tensor input, *, " LIKE_OPTIONS ")", bind_filled_like, AS_FUNCTION,
     "Makes ones with the input's shape, dtype and device.", WITH_ONES},
    {"empty_like(Tensor input, *, " LIKE_OPTIONS ")", bind_filled_like, AS_FUNCTION,
     "Makes an unset tensor with the input's shape, dtype and device.", WITH_NOTHING},
    {"full_like(Tensor input, Scalar fill_value, *, " LIKE_OPTIONS ")", bind_filled_like, AS_FUNCTION,
     "Repeats one value, with the input's shape, dtype and device.", WITH_ARGUMENT},

    {"new_zeros(Tensor self, Ints... size, *, " OPTIONS ")", bind_new_filled, AS_METHOD,
     "Makes zeros with this tensor's dtype and device.", WITH_ZEROS},
    {"new_ones(Tensor self, Ints... size, *, " OPTIONS ")", bind_new_filled, AS_METHOD,
     "Makes ones with this tensor's dtype and device.", WITH_ONES},
    {"new_empty(Tensor self, Ints... size, *, " OPTIONS ")", bind_new_filled, AS_METHOD,
     "Makes an unset tensor with this one's dtype and device.", WITH_NOTHING},
    {"new_full(Tensor self, Ints size, Scalar fill_value, *, " OPTIONS ")", bind_new_filled, AS_METHOD,
     "Repeats one value, with this tensor's dtype and device.", WITH_ARGUMENT},

    {"eye(int n, int m=..., *, " OPTIONS ")", bind_eye, FACTORY,
     "Makes a matrix with ones on the diagonal and zeros elsewhere."},
    {"arange(Scalar end, *, " OPTIONS ")", bind_arange_to, FACTORY,
     "Counts from 0 up to, but not including, end."},
    {"arange(Scalar start, Scalar end, Scalar step=1, *, " OPTIONS ")", bind_range, FACTORY,
     "Counts from start in steps, stopping before end.", false},
    {"range(Scalar start, Scalar end, Scalar step=1, *, " OPTIONS ")", bind_range, FACTORY,
     "Counts from start to end, both included. Prefer arange.", true},
    {"linspace(Scalar start, Scalar end, int steps, *, " OPTIONS ")", bind_linspace, FACTORY,
     "Makes evenly spaced values from start to end, both included."},
    {"logspace(Scalar start, Scalar end, int steps, float base=10.0, *, " OPTIONS ")", bind_logspace, FACTORY,
     "Makes powers of base whose exponents are evenly spaced."},
    {0},
};

static void define_types(Members *torch)
{
    py_define(torch, "Tensor", py_object(&py_tensor_type));
    define_legacy_types(torch, TT_CPU);
}

const Family creation_family = {.bindings = bindings, .define = define_types};
