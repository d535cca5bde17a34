/* Joining and splitting. */
#include "bindings/numpy/internal.h"

static void expect_joinable(const Tensor *first, const Tensor *other, int index, int axis)
{
    if (other->ndim != first->ndim)
        tt_raise(TT_VALUE_ERROR,
                 "all the input arrays must have same number of dimensions, but the array at index 0 has %d "
                 "dimension(s) and the array at index %d has %d dimension(s)",
                 first->ndim, index, other->ndim);
    for (int dim = 0; dim < first->ndim; dim++)
        if (dim != axis && other->sizes[dim] != first->sizes[dim])
            tt_raise(
                TT_VALUE_ERROR,
                "all the input array dimensions except for the concatenation axis must match exactly, but "
                "along dimension %d, the array at index 0 has size %ld and the array at index %d has size "
                "%ld",
                dim, first->sizes[dim], index, other->sizes[dim]);
}

static Tensor *concatenate(Tensor **arrays, int count, int64_t axis, DType asked)
{
    if (count == 0)
        tt_raise(TT_VALUE_ERROR, "need at least one array to concatenate");
    if (arrays[0]->ndim == 0)
        tt_raise(TT_VALUE_ERROR, "zero-dimensional arrays cannot be concatenated");
    const int dim = np_axis(axis, arrays[0]->ndim);
    DType dtype = TT_NO_DTYPE;
    for (int i = 0; i < count; i++) {
        expect_joinable(arrays[0], arrays[i], i, dim);
        if (asked && !np_casts_within_kind(arrays[i]->dtype, asked))
            tt_raise(
                TT_TYPE_ERROR,
                "Cannot cast array data from dtype('%s') to dtype('%s') according to the rule 'same_kind'",
                np_dtype_name(arrays[i]->dtype), np_dtype_name(asked));
        dtype = np_promote(dtype, arrays[i]->dtype);
    }
    Tensor **parts = tt_scratch((size_t)count, sizeof(Tensor *));
    for (int i = 0; i < count; i++)
        parts[i] = np_cast(arrays[i], asked ?: dtype);
    return np_in_joined_order(tt_cat(parts, count, dim), arrays, count);
}

static Value join_along(Tensor **arrays, int count, Arg axis, DType asked)
{
    for (int i = 0; !py_given(axis) && i < count; i++)
        arrays[i] = np_flat(arrays[i]);
    return np_array(concatenate(arrays, count, axis.integer, asked));
}

static Value bind_concatenate(const Arg *arg)
{
    TensorList *arrays = arg[0].object;
    return join_along(arrays->items, arrays->count, arg[1], (DType)arg[3].integer);
}

static Value bind_append(const Arg *arg)
{
    return join_along((Tensor *[]){arg[0].object, arg[1].object}, 2, arg[2], TT_NO_DTYPE);
}

static Value bind_stack(const Arg *arg)
{
    TensorList *arrays = arg[0].object;
    if (arrays->count == 0)
        tt_raise(TT_VALUE_ERROR, "need at least one array to stack");
    for (int i = 1; i < arrays->count; i++)
        if (!tt_same_ints(tt_sizes(arrays->items[i]), tt_sizes(arrays->items[0])))
            tt_raise(TT_VALUE_ERROR, "all input arrays must have the same shape");
    const int dim = np_axis(arg[1].integer, arrays->items[0]->ndim + 1);
    for (int i = 0; i < arrays->count; i++)
        arrays->items[i] = tt_unsqueeze(arrays->items[i], dim);
    return np_array(concatenate(arrays->items, arrays->count, dim, (DType)arg[3].integer));
}

typedef enum { VERTICAL, HORIZONTAL, IN_DEPTH, AS_COLUMNS } Direction; /* The first three are their axes. */

static int axis_of(Direction direction, const Tensor *t)
{
    return direction == AS_COLUMNS ? 1 : direction == HORIZONTAL && t->ndim == 1 ? 0 : (int)direction;
}

static Value bind_directed_stack(const Arg *arg)
{
    static const int least_ndim[] = {[VERTICAL] = 2, [HORIZONTAL] = 1, [IN_DEPTH] = 3, [AS_COLUMNS] = 1};
    TensorList *arrays = arg[0].object;
    const Direction direction = (Direction)py_variant(arg);
    for (int i = 0; i < arrays->count; i++) {
        Tensor *t = tt_at_least(arrays->items[i], least_ndim[direction]);
        arrays->items[i] = direction == AS_COLUMNS && t->ndim == 1 ? tt_unsqueeze(t, 1) : t;
    }
    const int axis = arrays->count ? axis_of(direction, arrays->items[0]) : 0;
    return np_array(concatenate(arrays->items, arrays->count, axis, (DType)arg[1].integer));
}

/* How deep the lists go down to `block`, and the most dimensions that an array in them has. */
static int measure_blocks(Value block, int depth, int *ndim)
{
    tt_expect_few_dims(depth);
    if (!py_sequence(block)) {
        const int own = np_as_array(block, TT_NO_DTYPE)->ndim;
        *ndim = own > *ndim ? own : *ndim;
        return depth;
    }
    if (!py_is(block, &py_list_type) || py_length(block) == 0)
        tt_unsupported("a tuple or an empty list in numpy.block");
    int deepest = 0;
    for (Walk walk = py_walk(block); py_step(&walk);) {
        const int own = measure_blocks(walk.item, depth + 1, ndim);
        if (deepest && own != deepest)
            tt_unsupported("lists of unequal depth in numpy.block");
        deepest = own;
    }
    return deepest;
}

/* The innermost lists are joined along the last axis. */
static Value join_blocks(Value block, int depth, int ndim)
{
    if (depth == 0) {
        Tensor *t = tt_alias(np_as_array(block, TT_NO_DTYPE));
        while (t->ndim < ndim)
            t = tt_unsqueeze(t, 0);
        return np_array(t);
    }
    const Value parts = py_list(NULL, 0);
    for (Walk walk = py_walk(block); py_step(&walk);)
        py_list_append(parts, join_blocks(walk.item, depth - 1, ndim));
    TensorList *arrays = np_as_arrays(parts);
    return np_array(concatenate(arrays->items, arrays->count, -depth, TT_NO_DTYPE));
}

static Value bind_block(const Arg *arg)
{
    int ndim = 0;
    const int depth = measure_blocks(arg[0].value, 0, &ndim);
    if (depth == 0)
        return np_array(np_copy(np_as_array(arg[0].value, TT_NO_DTYPE), TT_NO_DTYPE, 'C'));
    return join_blocks(arg[0].value, depth, depth > ndim ? depth : ndim);
}

static Value split(const Arg *arg, int64_t axis, bool must_be_even)
{
    Tensor *t = arg[0].object;
    if (np_python_dtype(arg[0].value))
        py_length(arg[0].value); /* Raises. */
    if (axis < -t->ndim || axis >= t->ndim)
        tt_raise(TT_INDEX_ERROR, "tuple index out of range");
    const Tensor *places = tt_on_host(np_as_array(arg[1].value, TT_INT64), TT_INT64);
    if (places->ndim > 1 || places->numel > INT32_MAX)
        tt_unsupported("splitting at positions in an array of shape %s", np_shape_text(tt_sizes(places)));
    const Ints given = {(const int64_t *)tt_data(places), (int)places->numel};
    const bool is_count = places->ndim == 0;
    if (is_count && must_be_even)
        py_get_attribute(arg[0].value, PY_NAME("shape")); /* NumPy does not convert a list first. */
    if (is_count && must_be_even && py_truth(py_binary(PY_MODULO, py_int(tt_size(t, axis)), arg[1].value)))
        tt_raise(TT_VALUE_ERROR, "array split does not result in an equal division");
    if (is_count && given.items[0] <= 0)
        tt_raise(TT_VALUE_ERROR, "number sections must be larger than 0.");
    const Tensors parts = is_count ? tt_split_evenly(t, given.items[0], axis) : tt_split_at(t, given, axis);
    for (int i = 0; i < parts.count; i++)
        np_note_view(np_array(parts.items[i]), arg[0].value, false);
    return np_array_list(parts);
}

static Value bind_split(const Arg *arg)
{
    return split(arg, arg[2].integer, py_variant(arg));
}

static Value bind_directed_split(const Arg *arg)
{
    const Tensor *t = arg[0].object;
    const bool is_vertical = py_variant(arg) == VERTICAL;
    if (t->ndim > 0 && !is_vertical)
        py_get_attribute(arg[0].value, PY_NAME("ndim"));
    if (t->ndim < 1 + is_vertical)
        tt_raise(TT_VALUE_ERROR, "%csplit only works on arrays of %d or more dimensions",
                 is_vertical ? 'v' : 'h', 1 + is_vertical);
    return split(arg, axis_of((Direction)py_variant(arg), t), true);
}

static Value bind_delete(const Arg *arg)
{
    int dim;
    Tensor *t = np_along_strictly(arg[0].object, arg[2], &dim);
    Tensor *kept = tt_full(TT_INTS(t->sizes[dim]), tt_truth(true), TT_BOOL, TT_CPU);
    if (py_is_none(arg[1].value) || py_is_str(arg[1].value) || arg[1].value.tag == PY_FLOAT)
        tt_raise(TT_INDEX_ERROR, "arrays used as indices must be of integer (or boolean) type");
    const Value places = py_sequence(arg[1].value) ? py_object(py_collect(arg[1].value)) : arg[1].value;
    np_set_item(np_array(kept), places, py_bool(false));
    if (py_is_exactly(places, &py_slice_type) || np_as_array(places, TT_NO_DTYPE)->numel == 1)
        return np_array(np_in_order_of_copy(np_take(np_forward(t), np_flat(tt_nonzero(kept)), dim), t, 'A'));
    Value key[TT_MAX_DIMS];
    for (int i = 0; i <= dim; i++)
        key[i] = i == dim ? np_array(kept) : py_slice(py_none(), py_none(), py_none());
    return np_get_item(np_array(tt_alias(t)), py_tuple(key, (size_t)dim + 1));
}

#define STACKED "(Arrays tup, *, DType? dtype=None)"

const Binding np_joining[] = {
    {"concatenate(Arrays arrays, /, int? axis=0, Out? out=None, *, DType? dtype=None)", bind_concatenate,
     AS_FUNCTION, "Joins arrays along a dimension that they have."},
    {"concat(Arrays arrays, /, int? axis=0, Out? out=None, *, DType? dtype=None)", bind_concatenate,
     AS_FUNCTION, "The same as concatenate."},
    {"append(Array arr, Array values, int? axis=None)", bind_append, AS_FUNCTION,
     "A copy with values added at the end."},
    {"stack(Arrays arrays, int axis=0, Out? out=None, *, DType? dtype=None)", bind_stack, AS_FUNCTION,
     "Joins arrays of one shape along a new dimension."},
    {"vstack" STACKED, bind_directed_stack, AS_FUNCTION, "Joins arrays as rows.", VERTICAL},
    {"hstack" STACKED, bind_directed_stack, AS_FUNCTION, "Joins arrays side by side.", HORIZONTAL},
    {"dstack" STACKED, bind_directed_stack, AS_FUNCTION, "Joins arrays along the third dimension.", IN_DEPTH},
    {"column_stack" STACKED, bind_directed_stack, AS_FUNCTION, "Joins arrays as columns.", AS_COLUMNS},
    {"block(object arrays)", bind_block, AS_FUNCTION, "Joins nested lists of arrays, as they are laid out."},
    {"split(View ary, object indices_or_sections, int axis=0)", bind_split, AS_FUNCTION,
     "Cuts into that many equal views, or at the given positions.", true},
    {"array_split(View ary, object indices_or_sections, int axis=0)", bind_split, AS_FUNCTION,
     "As split, but the parts may be unequal.", false},
    {"vsplit(View ary, object indices_or_sections)", bind_directed_split, AS_FUNCTION, "Cuts between rows.",
     VERTICAL},
    {"hsplit(View ary, object indices_or_sections)", bind_directed_split, AS_FUNCTION,
     "Cuts between columns.", HORIZONTAL},
    {"delete(View arr, object obj, int? axis=None)", bind_delete, AS_FUNCTION,
     "A copy without the given positions."},
    {0},
};
