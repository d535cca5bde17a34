/* Making arrays: from data, filled, and ranges. */
#include <math.h>

#include "bindings/numpy/internal.h"

static bool has_order(Tensor *t, int order)
{
    return order == 'C' ? tt_is_contiguous(t) : order != 'F' || np_is_fortran_contiguous(t);
}

static Value bind_array(const Arg *arg)
{
    enum { DATA, DTYPE, ORDER, COPY, NDMIN };
    const Tensor *source = py_as_array(arg[DATA].value) ?: py_as_tensor(arg[DATA].value);
    Tensor *t = np_as_array(arg[DATA].value, (DType)arg[DTYPE].integer);
    const int order = (int)arg[ORDER].integer ?: 'K';
    if ((arg[COPY].flag && source && source->storage == t->storage) || !has_order(t, order))
        t = np_copy(t, TT_NO_DTYPE, order);
    if (py_given(arg[COPY]) && !arg[COPY].flag && !(source && source->storage == t->storage))
        tt_raise(TT_VALUE_ERROR, "Unable to avoid copy while creating an array as requested.");
    while (py_variant(arg) && t->ndim < arg[NDMIN].integer)
        t = tt_unsqueeze(t, 0);
    return np_array(t);
}

static Value bind_copy(const Arg *arg)
{
    return np_array(np_copy(arg[0].object, TT_NO_DTYPE, (int)arg[1].integer));
}

static Value bind_contiguous(const Arg *arg)
{
    Tensor *t = np_as_array(arg[0].value, (DType)arg[1].integer);
    return np_array(tt_on_host(t->ndim ? t : np_flat(t), TT_NO_DTYPE));
}

enum { UNSET = -1 }; /* The variant of `empty`; the others' is their value. */

static Value filled(Tensor *t, intptr_t value)
{
    if (value == UNSET)
        tt_leave_uninitialised(t);
    else
        tt_raw_fill(t, tt_integer(value));
    return np_array(t);
}

static Value bind_filled(const Arg *arg)
{
    return filled(np_allocate(arg[0].ints, (DType)arg[1].integer ?: TT_FLOAT64, (int)arg[2].integer),
                  py_variant(arg));
}

/* `option` is the dtype, the order and the shape. */
static Tensor *allocate_like(Tensor *model, const Arg *option)
{
    const DType dtype = (DType)option[0].integer ?: model->dtype;
    const int order = (int)option[1].integer;
    return py_given(option[2]) ? np_allocate(option[2].ints, dtype, order) : np_copy(model, dtype, order);
}

static Value bind_filled_like(const Arg *arg)
{
    return filled(allocate_like(arg[0].object, arg + 1), py_variant(arg));
}

/* An int must fit, and anything else is cast as it comes. */
static Value filled_with(Tensor *t, Value value)
{
    np_assign(t, np_as_array(value, np_python_dtype(value) == TT_INT64 ? t->dtype : TT_NO_DTYPE));
    return np_array(t);
}

static Value bind_full(const Arg *arg)
{
    const DType dtype = (DType)arg[2].integer ?: np_as_array(arg[1].value, TT_NO_DTYPE)->dtype;
    return filled_with(np_allocate(arg[0].ints, dtype, (int)arg[3].integer), arg[1].value);
}

static Value bind_full_like(const Arg *arg)
{
    return filled_with(allocate_like(arg[0].object, arg + 2), arg[1].value);
}

static Value eye(int64_t rows, int64_t columns, int64_t diagonal, Arg dtype)
{
    Tensor *t = np_allocate(TT_INTS(rows, columns), (DType)dtype.integer ?: TT_FLOAT64, 'C');
    tt_raw_fill(t, tt_integer(0));
    tt_raw_fill(tt_diagonal(t, diagonal, 0, 1), tt_integer(1));
    return np_array(t);
}

static Value bind_eye(const Arg *arg)
{
    return eye(arg[0].integer, arg[py_given(arg[1])].integer, arg[2].integer, arg[3]);
}

static Value bind_identity(const Arg *arg)
{
    return eye(arg[0].integer, arg[0].integer, 0, arg[1]);
}

Tensor *np_counting(int64_t count)
{
    return tt_arange(tt_integer(0), tt_integer(count), tt_integer(1), TT_INT64, TT_CPU);
}

static Value read_number(Value value)
{
    const Tensor *t = np_as_own(value) ?: py_as_tensor(value);
    if (t ? t->numel != 1 : !np_python_dtype(value))
        tt_raise(TT_TYPE_ERROR, "arange() not supported for inputs of type %s", py_type_name(value));
    return t ? py_scalar(tt_item(t)) : value;
}

/* As in NumPy, the first two elements, in the result's dtype, decide the rest. */
static Value bind_arange(const Arg *arg)
{
    enum { START, STOP, STEP, DTYPE };
    if (!py_given(arg[START]) && !py_given(arg[STOP]))
        tt_raise(TT_TYPE_ERROR, "arange() requires stop to be specified.");
    const Value start =
        py_given(arg[START]) && py_given(arg[STOP]) ? read_number(arg[START].value) : py_int(0);
    const Value stop = read_number(arg[py_given(arg[STOP]) ? STOP : START].value);
    const Value step = py_given(arg[STEP]) ? read_number(arg[STEP].value) : py_int(1);
    const bool is_real = start.tag == PY_FLOAT || stop.tag == PY_FLOAT || step.tag == PY_FLOAT;
    const DType dtype = (DType)arg[DTYPE].integer ?: is_real ? TT_FLOAT64 : TT_INT64;

    const double count = ceil(py_binary(PY_DIVIDE, py_binary(PY_SUBTRACT, stop, start), step).real);
    if (isnan(count) || count >= 0x1p60)
        tt_raise(TT_VALUE_ERROR,
                 isnan(count) ? "arange: cannot compute length" : "Maximum allowed size exceeded");
    if (dtype == TT_BOOL && count > 2)
        tt_raise(TT_TYPE_ERROR,
                 "arange() is only supported for booleans when the result has at most length 2.");
    if (dtype == TT_INT64 && py_same(start, py_int(0)) && py_same(step, py_int(1)))
        return np_array(np_counting(count > 0 ? (int64_t)count : 0));
    const DType working = dtype == TT_FLOAT16 ? TT_FLOAT32 : tt_is_floating(dtype) ? dtype : TT_INT64;
    Tensor *first = np_cast(np_as_array(count > 0 ? start : py_int(0), dtype), working);
    Tensor *second = count > 1 ? np_cast(np_as_array(py_binary(PY_ADD, start, step), dtype), working) : first;
    Tensor *steps =
        tt_mul(np_cast(np_counting(count > 0 ? (int64_t)count : 0), working), tt_sub(second, first));
    return np_array(np_cast(tt_add(steps, first), dtype));
}

enum { START, STOP, COUNT, ENDPOINT, OPTION, DTYPE }; /* Of linspace and logspace. */

static Tensor *spaced_evenly(const Arg *arg, Tensor **step)
{
    const int64_t count = arg[COUNT].integer, gaps = count - arg[ENDPOINT].flag;
    if (count < 0)
        tt_raise(TT_VALUE_ERROR, "Number of samples, %ld, must be non-negative.", count);
    Tensor *ends[2];
    np_common_operands((Value[]){arg[START].value, arg[STOP].value}, 2, ends);
    np_broadcast(ends, 2, NULL);
    const DType dtype = np_float64_unless_floating(ends[0]->dtype);
    Tensor *start = np_cast(ends[0], dtype), *stop = np_cast(ends[1], dtype), *span = tt_sub(stop, start);
    *step = tt_div(span, np_number(tt_real(gaps > 0 ? (double)gaps : NAN), dtype));

    Tensor *positions = np_cast(np_counting(count), dtype);
    while (positions->ndim <= span->ndim)
        positions = tt_unsqueeze(positions, -1);
    Tensor *t = tt_add(tt_mul(positions, gaps > 0 ? *step : span), start);
    if (arg[ENDPOINT].flag && count > 1)
        np_assign(tt_select(t, 0, -1), stop);
    return t;
}

static Value bind_linspace(const Arg *arg)
{
    const DType dtype = (DType)arg[DTYPE].integer;
    Tensor *step, *t = spaced_evenly(arg, &step);
    Tensor *cast = np_cast(tt_kind(dtype) == TT_INTEGER_KIND ? tt_floor(t) : t, dtype);
    const bool is_view = cast == t && arg[COUNT].integer > arg[ENDPOINT].flag;
    const Value samples = is_view ? np_view_of_new(t) : np_array(cast);
    return arg[OPTION].flag ? PY_TUPLE(samples, np_result(step)) : samples;
}

static Value bind_logspace(const Arg *arg)
{
    Tensor *step, *powers = np_apply(MAP_pow, arg[OPTION].value, np_array(spaced_evenly(arg, &step)));
    return np_array(np_cast(powers, (DType)arg[DTYPE].integer));
}

static Value bind_meshgrid(const Arg *arg)
{
    const Sequence *axes = arg[0].value.object;
    const Name indexing = py_name_of(arg[1].value);
    if (indexing != PY_NAME("xy") && indexing != PY_NAME("ij"))
        tt_raise(TT_VALUE_ERROR, "Valid values for `indexing` are 'xy' and 'ij'.");
    tt_expect_few_dims((int64_t)axes->count);
    const int count = (int)axes->count;
    Tensor *grids[TT_MAX_DIMS];
    for (int i = 0; i < count; i++) {
        const int dim = indexing == PY_NAME("xy") && count > 1 && i < 2 ? 1 - i : i;
        grids[i] = np_flat(np_as_array(axes->items[i], TT_NO_DTYPE));
        for (int other = 0; other < count; other++)
            grids[i] = other == dim ? grids[i] : tt_unsqueeze(grids[i], other);
    }
    const Tensors spread = tt_broadcast_tensors(grids, count);
    for (int i = 0; i < count; i++)
        grids[i] = np_copy(spread.items[i], TT_NO_DTYPE, 'C');
    return np_array_tuple((Tensors){grids, count});
}

#define FILLED "(Ints shape, DType? dtype=None, Order order='C')"
#define LIKE "DType? dtype=None, Order order='K', *, Ints? shape=None)"

const Binding np_creation[] = {
    {"array(object object, DType? dtype=None, *, Order? order='K', bool? copy=True, int ndmin=0)", bind_array,
     AS_FUNCTION, "An array with a copy of the data.", true},
    {"asarray(object a, DType? dtype=None, Order? order=None, *, bool? copy=None)", bind_array, AS_FUNCTION,
     "The data as an array, on the same memory if it can be."},
    {"copy(View a, Order order='K')", bind_copy, AS_FUNCTION, "A copy with memory of its own."},
    {"ascontiguousarray(object a, DType? dtype=None)", bind_contiguous, AS_FUNCTION,
     "The array laid out row by row, copied only if it must be."},
    {"zeros" FILLED, bind_filled, AS_FUNCTION, "An array of zeros.", 0},
    {"ones" FILLED, bind_filled, AS_FUNCTION, "An array of ones.", 1},
    {"empty" FILLED, bind_filled, AS_FUNCTION, "An array whose elements are not set.", UNSET},
    {"full(Ints shape, object fill_value, DType? dtype=None, Order order='C')", bind_full, AS_FUNCTION,
     "An array filled with one value."},
    {"zeros_like(View a, " LIKE, bind_filled_like, AS_FUNCTION, "Zeros with another array's shape and dtype.",
     0},
    {"ones_like(View a, " LIKE, bind_filled_like, AS_FUNCTION, "Ones with another array's shape and dtype.",
     1},
    {"empty_like(View a, " LIKE, bind_filled_like, AS_FUNCTION,
     "Unset elements with another array's shape and dtype.", UNSET},
    {"full_like(View a, object fill_value, " LIKE, bind_full_like, AS_FUNCTION,
     "One value, with another array's shape and dtype."},
    {"eye(int N, int? M=None, int k=0, DType? dtype=None)", bind_eye, AS_FUNCTION,
     "A matrix with ones on a diagonal."},
    {"identity(int n, DType? dtype=None)", bind_identity, AS_FUNCTION, "The identity matrix."},
    {"arange(object start=None, object stop=None, object step=None, DType? dtype=None)", bind_arange,
     AS_FUNCTION, "Numbers from start up to, but without, stop."},
    {"linspace(object start, object stop, int num=50, bool endpoint=True, bool retstep=False, DType? "
     "dtype=None)",
     bind_linspace, AS_FUNCTION, "Evenly spaced numbers from start to stop."},
    {"logspace(object start, object stop, int num=50, bool endpoint=True, object base=10.0, DType? "
     "dtype=None)",
     bind_logspace, AS_FUNCTION, "Powers of the base, with evenly spaced exponents."},
    {"meshgrid(*xi, str indexing='xy')", bind_meshgrid, AS_FUNCTION,
     "The coordinates of every point of a grid."},
    {0},
};
