/* torch.tensor's reading of nested sequences. Like PyTorch, it takes the shape from the first items, then the
 * dtype from all of them, then the values; that order decides which error a faulty list gets. */
#include "bindings/exotic/exotic.h"
#include "bindings/numpy/numpy.h"
#include "bindings/objects.h"
#include "engine/create/create.h"
#include "interp/modules/modules.h"
#include "interp/types/complex.h"
#include "runtime/budget.h"

enum { COST_OF_ITEM = 5 };

/* What is inferred from a complex number. It ranks above every dtype. */
static const DType some_complex_dtype = TT_DTYPE_COUNT;

bool is_data_sequence(Value value)
{
    return value.tag == PY_OBJECT &&
           (py_sequence(value) || py_is_range_or_deque(value) || py_is(value, &py_str_type) ||
            py_is_exactly(value, &py_typed_storage_type));
}

static const Sequence *items_of(Value sequence)
{
    const Sequence *items = py_sequence(sequence);
    return items ? items : py_collect(sequence);
}

static Shape find_shape(Value data)
{
    Shape shape;
    shape.count = 0;
    while (is_data_sequence(data)) {
        const Sequence *items = py_sequence(data);
        const int64_t length = items ? (int64_t)items->count : py_length(data);
        if (!items && length > 0 && py_is(data, &py_str_type))
            tt_raise(TT_VALUE_ERROR, "too many dimensions 'str'");
        tt_append_size(&shape, length);
        if (length == 0)
            return shape;
        data = items ? items->items[0] : py_get_item(data, py_int(0));
    }
    const Tensor *array = py_as_array(data);
    if (array && array->ndim > 0)
        warn_once(
            OF_LISTED_ARRAYS,
            "Creating a tensor from a list of numpy.ndarrays is extremely slow. Please consider converting "
            "the list to a single numpy.ndarray with numpy.array() before converting to a tensor.");
    for (int dim = 0; array && dim < array->ndim; dim++)
        tt_append_size(&shape, array->sizes[dim]);
    return shape;
}

static _Noreturn void refuse_string(void)
{
    tt_raise(TT_TYPE_ERROR, "new(): invalid data type 'str'");
}

static DType infer_dtype(Value data);

static DType infer_from_items(const Sequence *sequence)
{
    if (sequence->count == 0)
        return tt_settings.default_dtype;
    tt_charge(COST_OF_ITEM * (int64_t)sequence->count);
    tt_enter("");
    const PoolMark mark = tt_pool_mark();
    DType dtype = infer_dtype(sequence->items[0]);
    for (size_t i = 1; i < sequence->count; i++) {
        const Value item = sequence->items[i];
        if (item.tag != PY_OBJECT && item.tag == sequence->items[i - 1].tag)
            continue;
        dtype = tt_promote(dtype, infer_dtype(item));
        tt_pool_release(mark);
    }
    tt_leave();
    return dtype;
}

/* The tensor, array or NumPy scalar that the value is, or NULL. */
static Tensor *as_typed_data(Value value)
{
    if (value.tag != PY_OBJECT)
        return NULL;
    return py_as_cells(value) ?: py_as_numpy_scalar(value);
}

static DType infer_dtype(Value data)
{
    if (data.tag == PY_FLOAT)
        return tt_settings.default_dtype;
    if (data.tag == PY_BOOL)
        return TT_BOOL;
    if (data.tag == PY_INT || py_is_exactly(data, &py_int_type))
        return TT_INT64;
    if (py_sequence(data))
        return infer_from_items(data.object);
    if (py_is(data, &py_str_type))
        refuse_string();
    if (py_is_exactly(data, &py_range_type))
        return py_truth(data) ? TT_INT64 : tt_settings.default_dtype;
    if (is_data_sequence(data))
        return infer_from_items(items_of(data));
    const Tensor *typed = as_typed_data(data);
    if (typed)
        return typed->dtype;
    if (!py_is_complex(data) && !is_exotic_tensor(data))
        tt_raise(TT_RUNTIME_ERROR, "Could not infer dtype of %s", py_type_name(data));
    return some_complex_dtype;
}

static double read_real(Value item)
{
    if (item.tag == PY_FLOAT)
        return item.real;
    const Tensor *t = py_as_tensor(item);
    return t ? tt_scalar_real(sole_element(t)) : py_as_double(item);
}

static Scalar read_integer(Value item, DType dtype)
{
    const Tensor *t = py_as_tensor(item), *number = item.tag == PY_OBJECT ? py_as_numpy_scalar(item) : NULL;
    /* These have no __index__, and are no Python floats either. */
    if (number && (number->dtype == TT_BOOL ? dtype != TT_BOOL
                                            : tt_is_floating(number->dtype) && number->dtype != TT_FLOAT64))
        tt_raise(TT_TYPE_ERROR, "'%s' object cannot be interpreted as an integer", py_type_name(item));
    const Scalar value = item.tag == PY_FLOAT ? tt_real(item.real)
                         : number             ? tt_item(number)
                                              : tt_integer(t ? sole_index(t) : torch_integer(item));
    if (dtype == TT_BOOL || (dtype == TT_INT64 && value.dtype != TT_FLOAT64))
        return value;

    const double real = tt_scalar_real(value), highest = tt_highest(dtype);
    const bool wraps = dtype == TT_UINT8 && value.dtype != TT_FLOAT64; /* So that -1 gives 255. */
    if (!(real <= highest && real >= (wraps ? -highest : tt_scalar_real(tt_lowest_finite(dtype)))))
        tt_raise(TT_RUNTIME_ERROR, "value cannot be converted to type %s without overflow",
                 tt_dtypes[dtype].name);
    return value;
}

static inline void store_item(char *element, DType dtype, Value item)
{
    if (dtype == TT_FLOAT32 && item.tag == PY_FLOAT)
        *(float *)element = (float)item.real;
    else if (dtype == TT_INT64 && item.tag == PY_INT)
        *(int64_t *)element = item.integer;
    else
        tt_store(element, dtype,
                 tt_is_floating(dtype) ? tt_real(read_real(item)) : read_integer(item, dtype));
}

static void expect_length(const Tensor *t, int dim, int64_t length)
{
    if (length != t->sizes[dim])
        tt_raise(TT_VALUE_ERROR, "expected sequence of length %ld at dim %d (got %ld)", t->sizes[dim], dim,
                 length);
}

static void store_block(Tensor *t, int64_t offset, int dim, Value data);

static void store_array(Tensor *t, int64_t offset, int dim, Tensor *array)
{
    const Ints sizes = {t->sizes + dim, t->ndim - dim}, strides = {t->strides + dim, t->ndim - dim};
    if (tt_same_ints(sizes, tt_sizes(array)))
        tt_raw_copy(tt_alias_strided(t, sizes, strides, offset), array);
    else
        store_block(t, offset, dim, py_nested_list(array)); /* That finds the fault. */
}

static void store_block(Tensor *t, int64_t offset, int dim, Value data)
{
    if (!is_data_sequence(data)) {
        Tensor *array = as_typed_data(data);
        if (!array || array->ndim == 0)
            tt_raise(TT_TYPE_ERROR, "not a sequence");
        store_array(t, offset, dim, array);
        return;
    }
    const Sequence *sequence = items_of(data);
    expect_length(t, dim, (int64_t)sequence->count);
    tt_charge(COST_OF_ITEM * t->sizes[dim]);

    const int64_t size = (int64_t)tt_dtypes[t->dtype].size;
    const PoolMark mark = tt_pool_mark();
    /* An item's own __float__ could shorten the list. */
    for (int64_t i = 0; i < t->sizes[dim] && i < (int64_t)sequence->count; i++) {
        if (dim == t->ndim - 1)
            store_item(t->storage->data + (offset + i) * size, t->dtype, sequence->items[i]);
        else
            store_block(t, offset + i * t->strides[dim], dim + 1, py_pooled(sequence->items[i]));
        tt_pool_release(mark);
    }
    expect_length(t, dim, (int64_t)sequence->count);
}

Tensor *real_tensor_from_data(Value data, DType dtype)
{
    const Tensor *source = py_as_cells(data);
    if (source) {
        Tensor *copy = tt_allocate_like(source, dtype, TT_CPU);
        tt_raw_copy(copy, source);
        return copy;
    }
    if (!py_sequence(data) && py_is(data, &py_str_type))
        refuse_string();

    const Shape shape = find_shape(data);
    dtype = dtype ? dtype : infer_dtype(data);
    if (dtype == some_complex_dtype)
        return NULL;
    Tensor *t = tt_allocate(tt_ints(&shape), dtype, TT_CPU);
    if (t->ndim == 0)
        store_item(t->storage->data, t->dtype, data);
    else if (t->numel > 0)
        store_block(t, 0, 0, data);
    return t;
}

Tensor *py_tensor_from_data(Value data, DType dtype)
{
    Tensor *t = real_tensor_from_data(data, dtype);
    if (!t)
        tt_unsupported("complex numbers or sparse tensors as data here");
    return t;
}
