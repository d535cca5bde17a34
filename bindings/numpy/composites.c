/* Functions that NumPy itself puts together from others: padding, inserting, index grids and Python
 * callbacks. */
#include <string.h>

#include "bindings/numpy/internal.h"

static Value call_numpy(Name function, const Call *call)
{
    return py_call(py_module_member(&numpy_module, function), call);
}

/* A (before, after) pair for each dimension. */
static Tensor *as_pairs(Tensor *t, int ndim)
{
    if (!tt_is_expandable(tt_sizes(t), TT_INTS(ndim, 2)))
        tt_raise(TT_VALUE_ERROR,
                 "operands could not be broadcast together with remapped shapes [original->remapped]: %s  "
                 "and requested shape (%d,2)",
                 np_shape_text(tt_sizes(t)), ndim);
    return tt_expand(t, TT_INTS(ndim, 2));
}

static Scalar pair_item(Tensor *pairs, int dim, int side)
{
    return tt_item(tt_select(tt_select(pairs, 0, dim), 0, side));
}

static EdgeRule edge_rule(const char *mode)
{
    static const char *const names[] = {"edge", "wrap", "reflect", "symmetric"};
    for (size_t rule = 0; rule < TT_COUNT(names); rule++)
        if (strcmp(mode, names[rule]) == 0)
            return (EdgeRule)rule;
    tt_unsupported("numpy.pad with mode='%s'", mode);
}

static Tensor *block_like(const Tensor *t, int dim, int64_t size, Scalar value)
{
    Shape sizes = tt_shape(tt_sizes(t));
    sizes.items[dim] = size;
    return np_cast(tt_full(tt_ints(&sizes), value, value.dtype, TT_CPU), t->dtype);
}

static Value bind_pad(const Arg *arg)
{
    enum { ARRAY, WIDTHS, MODE, VALUES };
    const char *mode = arg[MODE].string;
    const bool is_constant = strcmp(mode, "constant") == 0;
    Tensor *t = np_copy(arg[ARRAY].object, TT_NO_DTYPE, 'C');
    if (!is_constant && py_given(arg[VALUES]))
        tt_raise(TT_VALUE_ERROR, "unsupported keyword arguments for mode '%s': {'constant_values'}", mode);
    if (tt_kind(((Tensor *)arg[WIDTHS].object)->dtype) != TT_INTEGER_KIND)
        tt_raise(TT_TYPE_ERROR, "`pad_width` must be of integral type.");
    Tensor *widths = as_pairs(arg[WIDTHS].object, t->ndim),
           *values = as_pairs(arg[VALUES].object ?: tt_whole(0), t->ndim);
    int64_t padding[2 * TT_MAX_DIMS], *pair = padding + TT_COUNT(padding);
    for (int dim = 0; dim < t->ndim; dim++) {
        const int64_t before = pair_item(widths, dim, 0).integer, after = pair_item(widths, dim, 1).integer;
        if (before < 0 || after < 0)
            tt_raise(TT_VALUE_ERROR, "index can't contain negative values");
        if (is_constant)
            t = tt_cat((Tensor *[]){block_like(t, dim, before, pair_item(values, dim, 0)), t,
                                    block_like(t, dim, after, pair_item(values, dim, 1))},
                       3, dim);
        *--pair = after;
        *--pair = before;
    }
    if (!is_constant && t->ndim > 0)
        t = tt_extend_edges(t, (Ints){pair, 2 * t->ndim}, edge_rule(mode));
    return np_array(np_in_order_of_copy(t, arg[ARRAY].object, 'A'));
}

static Value bind_insert(const Arg *arg)
{
    enum { ARRAY, PLACE, VALUES, AXIS };
    int dim;
    Tensor *t = np_along_strictly(arg[ARRAY].object, arg[AXIS], &dim), *place = arg[PLACE].object;
    if (place->ndim > 0 || tt_kind(place->dtype) != TT_INTEGER_KIND)
        tt_unsupported("numpy.insert at anything but one position");
    const int64_t size = t->sizes[dim], position = tt_item(place).integer;
    if (position < -size || position > size)
        tt_raise(TT_INDEX_ERROR, "index %ld is out of bounds for axis %d with size %ld", position, dim, size);
    Tensor *values = arg[VALUES].object;
    while (values->ndim < t->ndim)
        values = tt_unsqueeze(values, 0);
    values = tt_movedim(values, TT_INTS(0), TT_INTS(dim));
    Tensor *block = block_like(t, dim, values->sizes[dim], tt_integer(0));
    np_assign(block, values);
    return np_array(tt_cat(
        (Tensor *[]){tt_slice(t, dim, 0, position, 1), block, tt_slice(t, dim, position, size, 1)}, 3, dim));
}

static Tensor *index_grids(Ints sizes, DType dtype)
{
    tt_expect_few_dims(sizes.count + 1);
    Tensor *counts[TT_MAX_DIMS];
    np_allocate(sizes, TT_BOOL, 'C'); /* Refuses bad sizes in NumPy's words. */
    for (int dim = 0; dim < sizes.count; dim++)
        counts[dim] = np_cast(np_counting(sizes.items[dim]), dtype);
    return sizes.count ? tt_stack(tt_meshgrid(counts, sizes.count, false).items, sizes.count, 0)
                       : np_cast(np_counting(0), dtype);
}

static Value bind_indices(const Arg *arg)
{
    return np_array(index_grids(arg[0].ints, (DType)arg[1].integer));
}

static Value bind_fromfunction(const Arg *arg)
{
    const Sequence *grids =
        py_collect(np_array(index_grids(arg[1].ints, (DType)arg[2].integer ?: TT_FLOAT64)));
    return py_call(arg[0].value, &(Call){grids->items, NULL, (int)grids->count});
}

static Tensor *ones(int64_t rows, Arg columns, DType dtype)
{
    Tensor *t = np_allocate(TT_INTS(rows, py_given(columns) ? columns.integer : rows), dtype, 'C');
    tt_raw_fill(t, tt_integer(1));
    return t;
}

static Value bind_tri(const Arg *arg)
{
    return np_array(
        tt_tril(ones(arg[0].integer, arg[1], (DType)arg[3].integer ?: TT_FLOAT64), arg[2].integer));
}

enum { LOWER, UPPER };

static Value bind_triangle_indices(const Arg *arg)
{
    Tensor *kept =
        (py_variant(arg) == UPPER ? tt_triu : tt_tril)(ones(arg[0].integer, arg[2], TT_BOOL), arg[1].integer);
    return np_array_tuple(tt_nonzero_tuple(kept));
}

static Value bind_fill_diagonal(const Arg *arg)
{
    Tensor *t = py_as_array(arg[0].value), *values = np_flat(arg[1].object);
    if (t && t->ndim < 2)
        tt_raise(TT_VALUE_ERROR, "array must be at least 2-d");
    if (!t || t->ndim > 2 || values->numel == 0)
        tt_unsupported("numpy.fill_diagonal of anything but a matrix");
    Tensor *places = np_counting(t->sizes[0] < t->sizes[1] ? t->sizes[0] : t->sizes[1]);
    np_set_item(arg[0].value, PY_TUPLE(np_array(places), np_array(places)),
                np_array(np_take(values, tt_remainder(places, tt_whole(values->numel)), 0)));
    return py_none();
}

static Value bind_apply_along_axis(const Arg *arg)
{
    enum { FUNCTION, AXIS, ARRAY, REST, KEYWORDS };
    Tensor *t = arg[ARRAY].object;
    const int dim = np_axis(arg[AXIS].integer, t->ndim);
    if (t->numel == 0 || py_truth(arg[REST].value) || py_given(arg[KEYWORDS]))
        tt_unsupported("numpy.apply_along_axis of an empty array, or with further arguments");
    t = tt_movedim(t, TT_INTS(dim), TT_INTS(-1));
    const Value results = py_list(NULL, 0);
    for (Walk walk = py_walk(np_array(tt_reshape(t, TT_INTS(-1, t->sizes[t->ndim - 1])))); py_step(&walk);)
        py_list_append(results, py_call(arg[FUNCTION].value, PY_CALL(walk.item)));
    Tensor *rows = np_as_array(results, np_as_array(py_get_item(results, py_int(0)), TT_NO_DTYPE)->dtype);
    tt_expect_few_dims(t->ndim + rows->ndim - 2);
    Shape sizes = tt_shape((Ints){t->sizes, t->ndim - 1});
    for (int own = 1; own < rows->ndim; own++)
        sizes.items[sizes.count++] = rows->sizes[own];
    Tensor *result = tt_reshape(rows, tt_ints(&sizes));
    for (int own = 1; own < rows->ndim; own++)
        result = tt_movedim(result, TT_INTS(-1), TT_INTS(dim));
    return np_array(result);
}

static Value bind_diagflat(const Arg *arg)
{
    return np_array(tt_diag(np_flat(arg[0].object), arg[1].integer));
}

static Value bind_resize(const Arg *arg)
{
    Tensor *t = np_flat(arg[0].object);
    for (int dim = 0; dim < arg[1].ints.count; dim++)
        if (arg[1].ints.items[dim] < 0)
            tt_raise(TT_VALUE_ERROR, "all elements of `new_shape` must be non-negative");
    Tensor *result = np_allocate(arg[1].ints, t->dtype, 'C');
    if (t->numel == 0)
        return np_array(tt_zero_out(result));
    return np_view_of_new(
        tt_view(np_take(t, tt_remainder(np_counting(result->numel), tt_whole(t->numel)), 0), arg[1].ints));
}

const Binding np_composites[] = {
    {"diagflat(Array v, int k=0)", bind_diagflat, AS_FUNCTION | KEEPS_TENSOR,
     "A matrix with all the elements on a diagonal."},
    {"resize(Array a, Ints new_shape)", bind_resize, AS_FUNCTION,
     "Fills a new shape with the elements, again and again."},
    {"pad(View array, Array pad_width, str mode='constant', *, Array? constant_values=None)", bind_pad,
     AS_FUNCTION, "Adds elements before and after each dimension."},
    {"insert(Array arr, Array obj, Array values, int? axis=None)", bind_insert, AS_FUNCTION,
     "A copy with values put in before a position."},
    {"indices(Ints dimensions, DType? dtype=None)", bind_indices, AS_FUNCTION,
     "For each dimension, every element's position along it."},
    {"fromfunction(object function, Ints shape, *, DType? dtype=None)", bind_fromfunction, AS_FUNCTION,
     "Calls a function with the grids of positions."},
    {"tri(int N, int? M=None, int k=0, DType? dtype=None)", bind_tri, AS_FUNCTION,
     "Ones on and below a diagonal."},
    {"tril_indices(int n, int k=0, int? m=None)", bind_triangle_indices, AS_FUNCTION,
     "The positions on and below a diagonal.", LOWER},
    {"triu_indices(int n, int k=0, int? m=None)", bind_triangle_indices, AS_FUNCTION,
     "The positions on and above a diagonal.", UPPER},
    {"fill_diagonal(object a, Array val)", bind_fill_diagonal, AS_FUNCTION | WRITES_FIRST,
     "Writes to a matrix's diagonal."},
    {"apply_along_axis(object func1d, int axis, Array arr, *args, **kwargs)", bind_apply_along_axis,
     AS_FUNCTION | ENDS_IN_VIEW, "Calls a function on each vector along an axis."},
    {0},
};

/* np.r_[a, b] and np.c_[a, b] */

static Value piece_of(Value item)
{
    if (py_is_str(item))
        tt_unsupported("a string in numpy.r_ or numpy.c_");
    if (!py_is_exactly(item, &py_slice_type))
        return item;
    const Slice *slice = item.object;
    return call_numpy(PY_NAME("arange"),
                      PY_CALL(py_is_none(slice->start) ? py_int(0) : slice->start, slice->stop,
                              py_is_none(slice->step) ? py_int(1) : slice->step));
}

static Type rows_type;

static Value join_pieces(Value self, Value key)
{
    Sequence *pieces = py_collect(py_is(key, &py_tuple_type) ? key : PY_TUPLE(key));
    const size_t count = pieces->count;
    if (count > INT32_MAX)
        tt_unsupported("so many pieces");
    for (size_t i = 0; i < count; i++)
        py_store(&pieces->items[i], piece_of(pieces->items[i]));
    Tensor **arrays = tt_scratch(count + 1, sizeof(Tensor *));
    np_common_operands(pieces->items, (int)count, arrays);
    const bool is_by_rows = py_is_exactly(self, &rows_type);
    for (size_t i = 0; i < count; i++) {
        Tensor *t = tt_at_least(tt_alias(arrays[i]), 1);
        py_store(&pieces->items[i], np_array(is_by_rows || t->ndim > 1 ? t : tt_unsqueeze(t, 1)));
    }
    return call_numpy(PY_NAME("concatenate"), PY_CALL(py_object(pieces), py_int(is_by_rows ? 0 : -1)));
}

static Type rows_type = {PY_STATIC_TYPE, .name = "RClass",
                         .doc = "np.r_[a, b] joins arrays, numbers and ranges end to end.",
                         .slots.get_item = join_pieces};
static Type columns_type = {PY_STATIC_TYPE, .name = "CClass", .doc = "np.c_[a, b] joins arrays as columns.",
                            .slots.get_item = join_pieces};

/* np.mgrid[a:b, c:d] and np.ogrid[a:b, c:d] */

static Type dense_grid_type;

static Value grid_line(Value item)
{
    const Slice *slice = py_is_exactly(item, &py_slice_type) ? item.object : NULL;
    if (!slice || slice->stop.tag != PY_INT || slice->start.tag > PY_INT || slice->step.tag > PY_INT)
        tt_unsupported("anything but slices of ints in numpy.mgrid or numpy.ogrid");
    return piece_of(item);
}

static Value make_grids(Value self, Value key)
{
    if (!py_is(key, &py_tuple_type))
        return grid_line(key);
    Sequence *lines = py_collect(key);
    tt_expect_few_dims((int64_t)lines->count + 1);
    for (size_t i = 0; i < lines->count; i++) {
        py_store(&lines->items[i], grid_line(lines->items[i]));
        if (py_length(lines->items[i]) == 0)
            tt_unsupported("an empty range in numpy.mgrid or numpy.ogrid");
    }
    const Value open = np_call_unseen(PY_NAME("ix_"), &(Call){lines->items, NULL, (int)lines->count});
    if (!py_is_exactly(self, &dense_grid_type))
        return open;
    const TensorList *arrays = np_as_arrays(open);
    return NP_CALL("stack", np_array_list(tt_broadcast_tensors(arrays->items, arrays->count)));
}

static Type dense_grid_type = {PY_STATIC_TYPE, .name = "MGridClass",
                               .doc = "np.mgrid[:h, :w] gives each element's row and column.",
                               .slots.get_item = make_grids};
static Type open_grid_type = {PY_STATIC_TYPE, .name = "OGridClass",
                              .doc = "np.ogrid[:h, :w] gives a column of rows and a row of columns.",
                              .slots.get_item = make_grids};

void np_define_subscripted(Members *numpy)
{
    static Counted rows = PY_STATIC_OBJECT(&rows_type), columns = PY_STATIC_OBJECT(&columns_type);
    static Counted dense = PY_STATIC_OBJECT(&dense_grid_type), open = PY_STATIC_OBJECT(&open_grid_type);
    py_define(numpy, "mgrid", py_object(&dense));
    py_define(numpy, "ogrid", py_object(&open));
    py_define(numpy, "r_", py_object(&rows));
    py_define(numpy, "c_", py_object(&columns));
}
