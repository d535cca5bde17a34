/* Between Python's numbers and lists and the engine's scalars and tensors. */
#include "bindings/convert.h"

#include "bindings/numpy/numpy.h"
#include "bindings/objects.h"
#include "interp/types/sequence.h"
#include "runtime/budget.h"

Value py_scalar(Scalar scalar)
{
    if (scalar.dtype == TT_FLOAT64)
        return py_float(scalar.real);
    return scalar.dtype == TT_BOOL ? py_bool(scalar.integer) : py_int(scalar.integer);
}

/* PyTorch takes what fits in 64 unsigned bits. We have no such dtype, so the nearest float stands in. */
static Scalar large_integer(Value value)
{
    uint64_t magnitude;
    if (!py_int_to_unsigned(value, &magnitude))
        tt_raise(TT_OVERFLOW_ERROR, "int too big to convert");
    return tt_real((double)magnitude);
}

Scalar py_as_scalar(Value value)
{
    switch (value.tag) {
    case PY_BOOL:
        return tt_truth(value.integer);
    case PY_INT:
        return tt_integer(value.integer);
    case PY_FLOAT:
        return tt_real(value.real);
    case PY_OBJECT:
        if (py_is_exactly(value, &py_int_type))
            return large_integer(value);
        const Tensor *number = py_as_numpy_scalar(value);
        return number ? tt_item(number) : (Scalar){0};
    default:
        return (Scalar){0};
    }
}

Tensor *py_as_operand(Value value)
{
    Tensor *t = py_as_tensor(value);
    if (t)
        return t;
    const Scalar number = py_as_scalar(value);
    return number.dtype ? tt_number(number) : NULL;
}

Scalar sole_element(const Tensor *t)
{
    if (t->numel != 1)
        tt_raise(TT_VALUE_ERROR, "only one element tensors can be converted to Python scalars");
    return tt_item(t);
}

int64_t sole_index(const Tensor *t)
{
    if (t->numel != 1 || tt_is_floating(t->dtype))
        tt_raise(TT_TYPE_ERROR, "only integer tensors of a single element can be converted to an index");
    return tt_item(t).integer;
}

static inline Sequence *list_for(int64_t count)
{
    enum { COST_OF_LIST = 40, COST_OF_ITEM = 5 };
    Sequence *list = py_empty_list((size_t)count);
    tt_charge(COST_OF_LIST + COST_OF_ITEM * count);
    return list;
}

static inline Value list_of_row(const char *data, int64_t step, int64_t count, DType dtype)
{
    Sequence *list = list_for(count);
    Value *items = list->items;
    list->count = (size_t)count;
    if (dtype == TT_FLOAT32)
        for (int64_t i = 0; i < count; i++)
            items[i] = py_float(*(const float *)(data + i * step));
    else if (dtype == TT_INT64)
        for (int64_t i = 0; i < count; i++)
            items[i] = py_int(*(const int64_t *)(data + i * step));
    else
        for (int64_t i = 0; i < count; i++)
            items[i] = py_scalar(tt_load(data + i * step, dtype));
    return py_object(list);
}

static Value list_from(const Tensor *t, const char *data, int dim)
{
    const int last = t->ndim - 1;
    const int64_t size = (int64_t)tt_dtypes[t->dtype].size, count = t->sizes[dim],
                  step = t->strides[dim] * size;
    const int64_t row_length = t->sizes[last], row_step = t->strides[last] * size;
    if (dim == last)
        return list_of_row(data, row_step, row_length, t->dtype);
    const Value list = py_object(list_for(count));
    const PoolMark mark = tt_pool_mark();
    for (int64_t i = 0; i < count; i++, data += step)
        py_append_new(list,
                      dim + 1 == last ? list_of_row(data, row_step, row_length, t->dtype)
                                      : list_from(t, data, dim + 1),
                      mark);
    return list;
}

Value py_nested_list(Tensor *t)
{
    const Tensor *readable = t->device == TT_CPU ? t : tt_on_host(t, TT_NO_DTYPE);
    return t->ndim == 0 ? py_scalar(tt_item(readable)) : list_from(readable, tt_data(readable), 0);
}
