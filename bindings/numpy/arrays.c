/* Giving tensors NumPy's faces, and the small steps on arrays that many functions share. */
#include <inttypes.h>
#include <string.h>

#include "bindings/numpy/internal.h"

/* The `attributes` of an array that is a view. */
typedef struct {
    Counted header;
    Value base;
    bool read_only;
} Origin;

static Value with_face(Tensor *t, const Type *face)
{
    t->header.face = face;
    t->is_inference = false;
    return py_object(t);
}

Value np_array(Tensor *t)
{
    const bool is_taken = t->header.face && t->header.face != &py_array_type;
    return with_face(is_taken ? np_copy(t, TT_NO_DTYPE, 'K') : t, &py_array_type);
}

Value np_result(Tensor *t)
{
    if (t->ndim > 0)
        return np_array(t);
    /* A scalar never changes, so it shares memory with nothing. */
    const bool is_shared = t->header.face || t->storage->header.references > 1;
    return with_face(is_shared ? np_number(tt_item(t), t->dtype) : t, &np_scalar_types[t->dtype]);
}

static Value with_arrays(Value sequence, Tensors tensors)
{
    for (int i = 0; i < tensors.count; i++)
        py_store(&py_sequence(sequence)->items[i], np_array(tensors.items[i]));
    return sequence;
}

Value np_array_list(Tensors tensors)
{
    return with_arrays(py_list(NULL, (size_t)tensors.count), tensors);
}

Value np_array_tuple(Tensors tensors)
{
    return with_arrays(py_tuple(NULL, (size_t)tensors.count), tensors);
}

static void finalize_origin(void *object)
{
    py_drop(((Origin *)object)->base);
}

Value np_note_view(Value view, Value source, bool read_only)
{
    Tensor *t = py_as_array(view);
    const Tensor *viewed = py_as_array(source) ?: py_as_tensor(source);
    if (!t || t == viewed || t->attributes)
        return view;
    const bool shares = viewed && viewed->storage == t->storage;
    if (!shares && !read_only)
        return view;
    const Origin *earlier = shares && py_as_array(source) ? viewed->attributes : NULL;
    Origin *origin = tt_new(sizeof(Origin), finalize_origin);
    origin->base = py_keep(earlier ? earlier->base : shares ? source : py_none());
    origin->read_only = read_only || (earlier && earlier->read_only);
    t->attributes = tt_keep(origin);
    return view;
}

Value np_view_of_new(Tensor *t)
{
    return np_note_view(np_array(tt_alias(t)), np_array(t), false);
}

Value np_base(const Tensor *t)
{
    return t->attributes ? py_pooled(((const Origin *)t->attributes)->base) : py_none();
}

bool np_is_read_only(const Tensor *t)
{
    return t->attributes && ((const Origin *)t->attributes)->read_only;
}

void np_expect_writable(const Tensor *t, const char *role)
{
    if (np_is_read_only(t))
        tt_raise(TT_VALUE_ERROR, "%s is read-only", role);
}

Tensor *np_reversed_axes(Tensor *t)
{
    int64_t sizes[TT_MAX_DIMS], strides[TT_MAX_DIMS];
    for (int dim = 0; dim < t->ndim; dim++) {
        sizes[dim] = t->sizes[t->ndim - 1 - dim];
        strides[dim] = t->strides[t->ndim - 1 - dim];
    }
    return tt_alias_strided(t, (Ints){sizes, t->ndim}, (Ints){strides, t->ndim}, t->offset);
}

bool np_is_fortran_contiguous(Tensor *t)
{
    return tt_is_contiguous(np_reversed_axes(t));
}

static bool runs_backwards(const Tensor *t)
{
    for (int dim = 0; dim < t->ndim; dim++)
        if (t->strides[dim] < 0)
            return true;
    return false;
}

Tensor *np_forward(Tensor *t)
{
    return runs_backwards(t) ? np_copy(t, TT_NO_DTYPE, 'K') : t;
}

Tensor *np_flat(Tensor *t)
{
    return tt_reshape(t, TT_INTS(t->numel));
}

Tensor *np_cast(Tensor *t, DType dtype)
{
    return !dtype || dtype == t->dtype ? t : np_copy(t, dtype, 'K');
}

Tensor *np_allocate(Ints sizes, DType dtype, int order)
{
    Shape shape = tt_shape(sizes);
    int64_t bytes = (int64_t)tt_dtypes[dtype].size;
    for (int dim = 0; dim < sizes.count; dim++) {
        if (sizes.items[dim] < 0)
            tt_raise(TT_VALUE_ERROR, "negative dimensions are not allowed");
        if (sizes.items[dim] && __builtin_mul_overflow(bytes, sizes.items[dim], &bytes))
            tt_raise(TT_VALUE_ERROR, "array is too big; `arr.size * arr.dtype.itemsize` is larger than the "
                                     "maximum possible size.");
        shape.items[sizes.count - 1 - dim] = sizes.items[dim];
    }
    return order == 'F' ? np_reversed_axes(tt_allocate(tt_ints(&shape), dtype, TT_CPU))
                        : tt_allocate(sizes, dtype, TT_CPU);
}

/* Dense strides for dimensions in that order, innermost first. */
static Shape strides_in_order(Ints sizes, const int *order)
{
    Shape strides = {.count = sizes.count};
    int64_t stride = 1;
    for (int i = 0; i < sizes.count; stride *= sizes.items[order[i++]])
        strides.items[order[i]] = stride;
    return strides;
}

/* Positive if every operand that has a say wants `dim` inside `other`, and 0 if none has. They count back
 * from the last dimension. A stride of 0 has a say only in joining. */
static int vote_on_dims(Tensor *const *operands, int count, int dim, int other, bool joins)
{
    int verdict = 0;
    for (int i = 0; i < count; i++) {
        const Tensor *t = operands[i];
        const int a = t->ndim + dim, b = t->ndim + other;
        if (a < 0 || b < 0 || t->sizes[a] == 1 || t->sizes[b] == 1 ||
            (!joins && (!t->strides[a] || !t->strides[b])))
            continue;
        if (imaxabs(t->strides[b]) <= imaxabs(t->strides[a]))
            return -1;
        verdict = 1;
    }
    return verdict;
}

/* A new result with those dense strides; a copy if need be. */
static Tensor *with_strides(Tensor *result, Ints strides)
{
    if (result->numel == 0 || tt_same_ints(strides, tt_strides(result)))
        return result;
    Tensor *copy = tt_allocate_strided(tt_sizes(result), strides, result->dtype, TT_CPU);
    tt_raw_copy(copy, result);
    return copy;
}

/* NumPy sorts the dimensions by insertion: its iterator from the inside, its joining from the outside. */
static Tensor *in_voted_order(Tensor *result, Tensor *const *operands, int count, bool joins)
{
    const int ndim = result->ndim;
    if (ndim < 2)
        return result;
    int sorted[TT_MAX_DIMS], order[TT_MAX_DIMS];
    for (int next = 0; next < ndim; next++) {
        const int dim = joins ? next - ndim : -1 - next;
        int place = next;
        for (int earlier = next - 1, vote = 0; earlier >= 0 && vote >= 0; earlier--) {
            vote = joins ? vote_on_dims(operands, count, sorted[earlier], dim, true)
                         : vote_on_dims(operands, count, dim, sorted[earlier], false);
            place = vote > 0 ? earlier : place;
        }
        memmove(sorted + place + 1, sorted + place, (size_t)(next - place) * sizeof *sorted);
        sorted[place] = dim;
    }
    for (int i = 0; i < ndim; i++)
        order[i] = ndim + sorted[joins ? ndim - 1 - i : i];
    const Shape strides = strides_in_order(tt_sizes(result), order);
    return with_strides(result, tt_ints(&strides));
}

Tensor *np_in_order_of(Tensor *result, Tensor *const *operands, int count)
{
    return in_voted_order(result, operands, count, false);
}

Tensor *np_in_joined_order(Tensor *result, Tensor *const *parts, int count)
{
    return in_voted_order(result, parts, count, true);
}

static Shape strides_of_copy(Tensor *t, Ints sizes, int order)
{
    const bool is_free = order == 'K' || order == 'A';
    const bool by_columns = order == 'F' || (is_free && !tt_is_contiguous(t) && np_is_fortran_contiguous(t));
    const bool by_strides = order == 'K' && !by_columns && !tt_is_contiguous(t);
    int dims[TT_MAX_DIMS];
    for (int count = 0; count < sizes.count; count++) {
        const int dim = by_columns ? count : sizes.count - 1 - count;
        int place = count;
        for (; by_strides && place > 0 && imaxabs(t->strides[dims[place - 1]]) > imaxabs(t->strides[dim]);
             place--)
            dims[place] = dims[place - 1];
        dims[place] = dim;
    }
    return strides_in_order(sizes, dims);
}

Tensor *np_in_order_of_copy(Tensor *result, Tensor *model, int order)
{
    const Shape strides = strides_of_copy(model, tt_sizes(result), order);
    return with_strides(result, tt_ints(&strides));
}

/* A double that is too large for uint8 gets there through int32, where PyTorch's goes through int64. */
static void copy_cells(Tensor *out, Tensor *source)
{
    const bool narrows = source->dtype == TT_FLOAT64 && out->dtype == TT_UINT8;
    tt_raw_copy(out, narrows ? np_copy(source, TT_INT32, 'K') : source);
}

Tensor *np_copy(Tensor *t, DType dtype, int order)
{
    if (t->numel == 0)
        return np_allocate(tt_sizes(t), dtype ?: t->dtype, order);
    const Shape strides = strides_of_copy(t, tt_sizes(t), order);
    Tensor *copy = tt_allocate_strided(tt_sizes(t), tt_ints(&strides), dtype ?: t->dtype, TT_CPU);
    copy_cells(copy, t);
    return copy;
}

Tensor *np_number(Scalar value, DType dtype)
{
    Tensor *t = tt_allocate(TT_EMPTY_INTS, dtype, TT_CPU);
    tt_store(tt_data(t), dtype, value);
    return t;
}

Tensor *np_along(Tensor *t, Arg axis, int *dim)
{
    if (!py_given(axis) || t->ndim == 0)
        t = np_flat(t);
    *dim = np_axis(axis.integer, t->ndim);
    return t;
}

Tensor *np_along_strictly(Tensor *t, Arg axis, int *dim)
{
    if (py_given(axis))
        np_axis(axis.integer, t->ndim);
    return np_along(t, axis, dim);
}

void np_assign(Tensor *out, Tensor *source)
{
    while (source->ndim > out->ndim && source->sizes[0] == 1)
        source = tt_select(source, 0, 0);
    if (!tt_is_expandable(tt_sizes(source), tt_sizes(out)))
        tt_raise(TT_VALUE_ERROR, "could not broadcast input array from shape %s into shape %s",
                 np_shape_text(tt_sizes(source)), np_shape_text(tt_sizes(out)));
    copy_cells(out, source->storage == out->storage ? np_copy(source, TT_NO_DTYPE, 'K') : source);
}
