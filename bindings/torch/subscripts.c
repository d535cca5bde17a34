/* t[key] and t[key] = value. */
#include "bindings/exotic/exotic.h"
#include "bindings/objects.h"
#include "bindings/torch.h"
#include "engine/autograd/autograd.h"
#include "engine/create/create.h"
#include "engine/shapes/indexing.h"
#include "engine/shapes/shapes.h"

/* A key, taken apart: its views are applied, and its tensors are left to do. */
typedef struct {
    Tensor *view;
    int dim; /* The view's next dimension. */
    Indices indices;
    int covered; /* How many of the view's dimensions the indices reach. */
} Subscript;

static bool is_ellipsis(Value value)
{
    return py_is_exactly(value, &py_ellipsis_type);
}

static bool is_slice(Value value)
{
    return py_is_exactly(value, &py_slice_type);
}

static bool is_python_sequence(Value value)
{
    return value.tag == PY_OBJECT &&
           (py_sequence(value) || py_as_array(value) || py_is_exactly(value, &py_range_type) ||
            py_is_exactly(value, &py_str_type));
}

static Tensor *select_position(Tensor *t, int dim, int64_t index, int place)
{
    if (t->ndim == 0 && index == 0)
        tt_raise(TT_INDEX_ERROR, "invalid index of a 0-dim tensor. Use `tensor.item()` in Python or "
                                 "`tensor.item<T>()` in C++ to convert a 0-dim tensor to a number");
    const int64_t size = t->ndim ? t->sizes[dim] : 0;
    if (index < -size || index >= size)
        tt_raise(TT_INDEX_ERROR, "index %lld is out of bounds for dimension %d with size %lld",
                 (long long)index, place, (long long)size);
    return tt_select(t, dim, index);
}

static int64_t slice_bound(Value bound, int64_t fallback)
{
    if (bound.tag == PY_INT || bound.tag == PY_BOOL)
        return bound.integer;
    if (py_is_none(bound))
        return fallback;
    if (py_is_exactly(bound, &py_int_type))
        return py_truth(py_binary(PY_LESS, bound, py_int(0))) ? -INT64_MAX : INT64_MAX;
    const Value index = py_try_unary(PY_TO_INDEX, bound);
    if (py_is_nothing(index))
        tt_raise(TT_TYPE_ERROR, "slice indices must be integers or None or have an __index__ method");
    return py_as_index(index);
}

/* With `may_skip`, a slice that takes everything makes no view. */
static Tensor *apply_slice(Tensor *t, int dim, const Slice *slice, bool may_skip)
{
    const int64_t step = slice_bound(slice->step, 1);
    if (step == 0)
        tt_raise(TT_VALUE_ERROR, "slice step cannot be zero");
    const int64_t start = slice_bound(slice->start, 0), stop = slice_bound(slice->stop, INT64_MAX);
    if (step < 0)
        tt_raise(TT_VALUE_ERROR, "step must be greater than zero");
    if (may_skip && dim < t->ndim && start == 0 && stop >= t->sizes[dim] && step == 1)
        return t;
    return tt_slice(t, dim, start, stop, step);
}

/* An item of a key becomes an int, a bool, None, `...`, a slice or a tensor. */
static Value plain_item(Value item)
{
    if (item.tag == PY_INT || item.tag == PY_BOOL || py_is_none(item) || is_slice(item) ||
        is_ellipsis(item) || py_as_tensor(item))
        return item;
    if (py_is_exactly(item, &py_int_type))
        tt_raise(TT_VALUE_ERROR, "Overflow when unpacking long long");
    if (is_python_sequence(item)) {
        Tensor *index = py_is_exactly(item, &py_array_type) ? shared_with_array(item, TT_NO_DTYPE, TT_CPU)
                                                            : py_tensor_from_data(item, TT_NO_DTYPE);
        return py_tensor(index->dtype <= TT_UINT8 ? index : tt_to(index, TT_INT64, TT_NO_DEVICE));
    }
    const Value index = py_try_unary(PY_TO_INDEX, item);
    if (py_is_nothing(index))
        tt_raise(TT_INDEX_ERROR,
                 "only integers, slices (`:`), ellipsis (`...`), None and long or byte Variables are valid "
                 "indices (got %s)",
                 py_type_name(item));
    return py_int(py_as_index(index));
}

/* PyTorch counts it as an index, and applies those before it first. */
static bool is_refused_in_turn(Value item)
{
    return item.tag == PY_FLOAT || py_is_exactly(item, &py_str_type);
}

static int dims_used_by(Value item)
{
    const Tensor *index = py_as_tensor(item);
    if (index)
        return index->dtype <= TT_UINT8 ? index->ndim : 1;
    return item.tag == PY_INT || is_slice(item) || is_refused_in_turn(item);
}

static void add_index(Subscript *subscript, Tensor *index)
{
    Indices *indices = &subscript->indices;
    for (; subscript->covered < subscript->dim; subscript->covered++)
        indices->items[indices->count++] = NULL;
    indices->items[indices->count++] = index;
    subscript->dim = subscript->covered += index->dtype == TT_BOOL ? index->ndim : 1;
}

/* True and False add a dimension, and keep its one slice or none. */
static void apply_truth(Subscript *subscript, bool flag)
{
    subscript->view = tt_unsqueeze(subscript->view, subscript->dim);
    add_index(subscript, tt_zeros(TT_INTS(flag), TT_INT64, subscript->view->device));
}

static void apply_tensor(Subscript *subscript, Tensor *index, int place)
{
    if (index->ndim > 0 || tt_is_floating(index->dtype))
        add_index(subscript, tt_as_index(index));
    else if (index->dtype <= TT_UINT8)
        apply_truth(subscript, tt_item(index).integer != 0);
    else
        subscript->view = select_position(subscript->view, subscript->dim, tt_item(index).integer, place);
}

/* PyTorch still reads a short list that holds more than numbers as it does a tuple. */
static bool acts_as_tuple(Value key)
{
    enum { SHORTEST_PLAIN_LIST = 32 };
    const Sequence *items = py_sequence(key);
    if (!items || !py_is(key, &py_list_type))
        return items != NULL;
    for (size_t i = 0; items->count < SHORTEST_PLAIN_LIST && i < items->count; i++) {
        const Value item = items->items[i];
        if (py_as_tensor(item) || is_python_sequence(item) || is_slice(item) || is_ellipsis(item) ||
            py_is_none(item)) {
            tt_warn("UserWarning",
                    "Using a non-tuple sequence for multidimensional indexing is deprecated and will be "
                    "changed in pytorch 2.9; use x[tuple(seq)] instead of x[seq]. In pytorch 2.9 this will "
                    "be interpreted as tensor index, x[torch.tensor(seq)], which will result either in an "
                    "error or a different result");
            return true;
        }
    }
    return false;
}

static void take_apart(Subscript *subscript, Tensor *t, Value key)
{
    enum { MOST_ITEMS = 4 * TT_MAX_DIMS };
    const Sequence *tuple = acts_as_tuple(key) ? py_sequence(key) : NULL;
    Value items[MOST_ITEMS];
    int count = 0, unused = t->ndim;
    for (; (size_t)count < (tuple ? tuple->count : 1) && unused >= 0; count++) {
        if (count == MOST_ITEMS)
            tt_unsupported("an index of more than %d parts", MOST_ITEMS);
        const Value item = tuple ? py_pooled(tuple->items[count]) : key;
        items[count] = is_refused_in_turn(item) ? item : plain_item(item);
        unused -= dims_used_by(items[count]);
    }
    if (unused < 0)
        tt_raise(TT_INDEX_ERROR, "too many indices for tensor of dimension %d", t->ndim);

    subscript->view = t;
    subscript->dim = subscript->covered = subscript->indices.count = 0;
    subscript->indices.errors = NULL;
    for (int place = 0; place < count; place++) {
        const Value item = is_refused_in_turn(items[place]) ? plain_item(items[place]) : items[place];
        if (is_ellipsis(item)) {
            subscript->dim += unused;
            continue;
        }
        if (subscript->dim + dims_used_by(item) > subscript->view->ndim)
            tt_raise(TT_INDEX_ERROR, "too many indices for tensor of dimension %d", t->ndim);
        if (item.tag == PY_INT)
            subscript->view = select_position(subscript->view, subscript->dim, item.integer, place);
        else if (is_slice(item))
            subscript->view = apply_slice(subscript->view, subscript->dim++, item.object, true);
        else if (py_is_none(item))
            subscript->view = tt_unsqueeze(subscript->view, subscript->dim++);
        else if (item.tag == PY_BOOL)
            apply_truth(subscript, item.integer);
        else
            apply_tensor(subscript, item.object, place);
    }
}

Value tensor_get_item(Value self, Value key)
{
    Tensor *t = self.object;
    if (key.tag == PY_INT)
        return py_tensor(select_position(t, 0, key.integer, 0));
    if (is_slice(key))
        return py_tensor(apply_slice(t, 0, key.object, false));
    Subscript subscript;
    take_apart(&subscript, t, key);
    if (subscript.indices.count > 0)
        return py_tensor(tt_index(subscript.view, &subscript.indices));
    return py_tensor(subscript.view == t ? tt_whole_view(t) : subscript.view);
}

/* A number becomes a 0-d CPU tensor of t's dtype. */
static Tensor *assigned_tensor(const Tensor *t, Value value)
{
    if (py_is_nothing(value))
        tt_raise(TT_TYPE_ERROR, "Tensor does not support deleting items");
    if (py_as_tensor(value))
        return value.object;
    if (value.tag == PY_OBJECT && py_is_exactly(value, &py_int_type))
        tt_raise(TT_VALUE_ERROR, "Overflow when unpacking long long");
    refuse_exotic(value, "an assignment to a real tensor");
    const Scalar number = py_as_scalar(value);
    /* Of NumPy's floats, only float64 is a Python float. */
    const bool is_narrow_float = value.tag == PY_OBJECT && number.dtype == TT_FLOAT64 &&
                                 tt_starts_with(py_type_name(value), "numpy.float") &&
                                 !tt_ends_with(py_type_name(value), "64");
    if (!number.dtype || is_narrow_float)
        tt_raise(TT_TYPE_ERROR, "can't assign a %s to a %s", py_type_name(value), tt_tensor_type_name(t));
    if (t->dtype != TT_FLOAT16 && t->dtype != TT_BFLOAT16) /* These overflow to infinity. */
        tt_expect_fits(number, t->dtype);
    Tensor *element = tt_allocate(TT_EMPTY_INTS, t->dtype, TT_CPU);
    tt_store(tt_data(element), t->dtype, number);
    return element;
}

static Tensor *without_leading_ones(Tensor *t)
{
    int ones = 0;
    while (ones < t->ndim && t->sizes[ones] == 1)
        ones++;
    return ones ? tt_view(t, (Ints){t->sizes + ones, t->ndim - ones}) : t;
}

static void assign_to_view(Tensor *view, Tensor *values)
{
    if (tt_same_ints(tt_sizes(view), tt_sizes(values))) {
        tt_copy_into(view, values);
    } else if (values->ndim == 0 && values->device == TT_CPU) {
        tt_fill_from(view, values);
    } else {
        Tensor *trimmed = without_leading_ones(values);
        if (trimmed == values && tt_is_tracked(values)) /* PyTorch's graph has this view in any case. */
            trimmed = tt_view(values, tt_sizes(values));
        tt_copy_into(view, tt_expand(trimmed, tt_sizes(view)));
    }
}

void tensor_set_item(Value self, Value key, Value item)
{
    Tensor *t = self.object, *values = assigned_tensor(t, item);
    if (key.tag == PY_INT) {
        assign_to_view(select_position(t, 0, key.integer, 0), values);
    } else if (is_slice(key)) {
        assign_to_view(apply_slice(t, 0, key.object, true), values);
    } else if (key.tag == PY_BOOL) {
        if (key.integer)
            assign_to_view(tt_unsqueeze(t, 0), values);
    } else {
        Subscript subscript;
        take_apart(&subscript, t, key);
        if (subscript.indices.count > 0)
            tt_index_put(subscript.view, &subscript.indices, without_leading_ones(values), false, true);
        else
            assign_to_view(subscript.view, values);
    }
}
