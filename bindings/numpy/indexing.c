/* a[key], by NumPy's rules: steps may be negative, and an integer beside an array is an advanced index. */
#include "engine/shapes/indexing.h"
#include "bindings/numpy/internal.h"
#include "engine/reduce/reduce.h"

static _Noreturn void out_of_bounds(int64_t index, int dim, int rank, int64_t size)
{
    tt_raise(TT_INDEX_ERROR, "index %ld is out of bounds for axis %d with size %ld", index, dim, size);
}

static void wrong_mask(const Tensor *t, int dim, const Tensor *mask, int mask_dim)
{
    tt_raise(TT_INDEX_ERROR,
             "boolean index did not match indexed array along axis %d; size of axis is %ld but size of "
             "corresponding boolean axis is %ld",
             dim, t->sizes[dim], mask->sizes[mask_dim]);
}

static void unequal_indices(Tensor *const *indices, int count)
{
    Text *shapes = tt_text();
    for (int i = 0; i < count; i++)
        if (indices[i]->ndim > 0)
            tt_appendf(shapes, "%s ", np_shape_text(tt_sizes(indices[i])));
    tt_raise(TT_INDEX_ERROR, "shape mismatch: indexing arrays could not be broadcast together with shapes %s",
             shapes->bytes);
}

static void wrong_values(Ints values, Ints selected)
{
    tt_raise(TT_VALUE_ERROR,
             "shape mismatch: value array of shape %s could not be broadcast to indexing result of shape %s",
             np_shape_text(values), np_shape_text(selected));
}

static const IndexErrors numpy_errors = {out_of_bounds, wrong_mask, unequal_indices, wrong_values};

Tensor *np_take(Tensor *t, Tensor *positions, int dim)
{
    Indices indices = {.count = dim + 1, .errors = &numpy_errors};
    indices.items[dim] = positions;
    return tt_contiguous(tt_index(t, &indices));
}

typedef struct {
    enum { POSITION, SLICE, NEW_AXIS, ELLIPSIS, ARRAY } kind;
    int64_t position;
    Selection slice;
    Tensor *array;
} Item;

static _Noreturn void refuse_item(void)
{
    tt_raise(TT_INDEX_ERROR,
             "only integers, slices (`:`), ellipsis (`...`), numpy.newaxis (`None`) and integer "
             "or boolean arrays are valid indices");
}

/* Any item but a plain int. */
static Item read_item(Value value)
{
    if (py_is_none(value))
        return (Item){NEW_AXIS};
    if (py_is_exactly(value, &py_slice_type))
        return (Item){SLICE, .slice = py_read_slice(value.object)};
    if (py_same(value, py_ellipsis()))
        return (Item){ELLIPSIS};
    if (py_is_str(value) || py_is_exactly(value, &py_int_type))
        refuse_item();

    Tensor *array = np_forward(np_as_array(value, TT_NO_DTYPE));
    if (array->numel == 0 && !py_as_array(value))
        array = np_cast(array, TT_INT64);
    if (tt_is_floating(array->dtype) && py_as_array(value))
        tt_raise(TT_INDEX_ERROR, "arrays used as indices must be of integer (or boolean) type");
    if (tt_is_floating(array->dtype))
        refuse_item();
    /* A tensor of one element has __index__, which NumPy tries first. */
    if (py_as_tensor(value) ? array->numel == 1 : py_as_numpy_scalar(value) && array->dtype != TT_BOOL)
        return (Item){POSITION, .position = tt_item(array).integer};
    return (Item){ARRAY, .array = array};
}

static int dims_covered(const Item *item)
{
    if (item->kind == ARRAY && item->array->dtype == TT_BOOL)
        return item->array->ndim;
    return item->kind != NEW_AXIS && item->kind != ELLIPSIS;
}

/* The view that a key's simple items make, and what its arrays then pick from that. */
typedef struct {
    Shape sizes, strides;
    int64_t offset;
    Indices indices;
    bool is_advanced, has_ellipsis;
    int dim; /* The next one of the array. */
} Subscript;

static void add_index(Subscript *subscript, Tensor *index)
{
    tt_expect_few_dims(subscript->indices.count + 1);
    subscript->indices.items[subscript->indices.count++] = index;
}

static void add_dim(Subscript *subscript, int64_t size, int64_t stride)
{
    tt_expect_few_dims(subscript->sizes.count + 1);
    subscript->sizes.items[subscript->sizes.count++] = size;
    subscript->strides.items[subscript->strides.count++] = stride;
}

static void keep_dim(Subscript *subscript, const Tensor *t)
{
    add_dim(subscript, t->sizes[subscript->dim], t->strides[subscript->dim]);
    subscript->dim++;
}

static void apply_position(Subscript *subscript, const Tensor *t, int64_t position)
{
    const int64_t size = t->sizes[subscript->dim];
    if (position < -size || position >= size)
        out_of_bounds(position, subscript->dim, 0, size);
    if (subscript->is_advanced) {
        keep_dim(subscript, t);
        add_index(subscript, np_number(tt_integer(position), TT_INT64));
    } else {
        subscript->offset += py_from_end(position, size) * t->strides[subscript->dim++];
    }
}

static void apply_slice(Subscript *subscript, const Tensor *t, Selection bounds)
{
    const Selection chosen = py_select_within(bounds, t->sizes[subscript->dim]);
    const int64_t stride = t->strides[subscript->dim++];
    int64_t step;
    subscript->offset += chosen.count ? chosen.start * stride : 0;
    add_dim(subscript, chosen.count,
            chosen.count > 0 && !__builtin_mul_overflow(stride, chosen.step, &step) ? step : stride);
    add_index(subscript, NULL);
}

static void apply_array(Subscript *subscript, const Tensor *t, const Item *item)
{
    const int covered = dims_covered(item);
    for (int i = 0; i < covered; i++) {
        const int dim = subscript->dim++;
        const int64_t size = item->array->dtype == TT_BOOL ? item->array->sizes[i] : t->sizes[dim];
        if (size != t->sizes[dim] && size != 0) /* An empty mask suits any axis. */
            wrong_mask(t, dim, item->array, i); /* Here the axis is still the array's own. */
        add_dim(subscript, size, t->strides[dim]);
    }
    if (covered == 0) /* True or False is a mask over a new axis. */
        add_dim(subscript, 1, 0);
    add_index(subscript, covered ? item->array : np_flat(item->array));
}

static void apply_item(Subscript *subscript, const Tensor *t, const Item *item, int uncovered)
{
    switch (item->kind) {
    case POSITION:
        return apply_position(subscript, t, item->position);
    case SLICE:
        return apply_slice(subscript, t, item->slice);
    case ARRAY:
        return apply_array(subscript, t, item);
    case NEW_AXIS:
        add_dim(subscript, 1, 0);
        return add_index(subscript, NULL);
    case ELLIPSIS:
        for (int i = 0; i < uncovered; i++) {
            keep_dim(subscript, t);
            add_index(subscript, NULL);
        }
    }
}

static bool any_picks_nothing(const Item *items, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        Tensor *array = items[i].kind == ARRAY ? items[i].array : NULL;
        if (array && (array->numel == 0 || (array->dtype == TT_BOOL && tt_nonzero(array)->sizes[0] == 0)))
            return true;
    }
    return false;
}

/* The engine would name the view's axis, and lets any index pass where the result is empty. */
static void expect_within_bounds(const Tensor *t, const Item *items, size_t count, int uncovered)
{
    for (size_t i = 0, axis = 0; i < count;
         axis += items[i].kind == ELLIPSIS ? uncovered : dims_covered(&items[i]), i++) {
        if (items[i].kind != ARRAY || items[i].array->dtype == TT_BOOL)
            continue;
        const Tensor *places = tt_on_host(items[i].array, TT_INT64);
        tt_charge_elements(places->numel);
        for (const int64_t *place = (int64_t *)tt_data(places), *end = place + places->numel; place < end;
             place++)
            if (*place < -t->sizes[axis] || *place >= t->sizes[axis]) {
                if (any_picks_nothing(items, count))
                    return;
                out_of_bounds(*place, (int)axis, 0, t->sizes[axis]);
            }
    }
}

static bool picks(const Item *item)
{
    return item->kind == POSITION || item->kind == ARRAY;
}

/* An ellipsis that stands for no dimension still parts two indices, which moves their dimensions to the
 * front. */
static void expect_no_gap(const Item *items, size_t count)
{
    for (size_t i = 1; i + 1 < count; i++)
        if (items[i].kind == ELLIPSIS && picks(&items[i - 1]) && picks(&items[i + 1]) && !picks(&items[0]))
            tt_unsupported("an empty `...` between an array's indices");
}

static Tensor *read_key(Subscript *subscript, const Tensor *t, Value key)
{
    const Sequence *tuple = py_is(key, &py_tuple_type) ? key.object : NULL;
    const size_t count = tuple ? tuple->count : 1;
    Item items[2 * TT_MAX_DIMS];
    if (count > TT_COUNT(items))
        tt_raise(TT_INDEX_ERROR, "too many indices for array");

    subscript->sizes.count = subscript->strides.count = subscript->dim = 0;
    subscript->offset = 0;
    subscript->indices = (Indices){.errors = &numpy_errors};
    subscript->is_advanced = subscript->has_ellipsis = false;
    for (size_t i = 0; i < count; i++) {
        const Value item = tuple ? tuple->items[i] : key;
        if (item.tag == PY_INT) {
            items[i].kind = POSITION;
            items[i].position = item.integer;
        } else {
            items[i] = read_item(item);
        }
        if (items[i].kind == ELLIPSIS && subscript->has_ellipsis)
            tt_raise(TT_INDEX_ERROR, "an index can only have a single ellipsis ('...')");
        subscript->has_ellipsis |= items[i].kind == ELLIPSIS;
        subscript->is_advanced |= items[i].kind == ARRAY;
    }
    int covered = 0; /* Only now, since a slice's __index__ can reshape a mask. */
    for (size_t i = 0; i < count; i++)
        covered += dims_covered(&items[i]);
    if (covered > t->ndim)
        tt_raise(TT_INDEX_ERROR, "too many indices for array: array is %d-dimensional, but %d were indexed",
                 t->ndim, covered);
    if (subscript->is_advanced && covered == t->ndim)
        expect_no_gap(items, count);
    for (size_t i = 0; i < count; i++)
        apply_item(subscript, t, &items[i], t->ndim - covered);
    while (subscript->dim < t->ndim)
        keep_dim(subscript, t);
    Tensor *view = tt_alias_strided(t, tt_ints(&subscript->sizes), tt_ints(&subscript->strides),
                                    t->offset + (t->numel ? subscript->offset : 0));
    if (subscript->is_advanced && (view->ndim > t->ndim || view->numel == 0))
        expect_within_bounds(t, items, count, t->ndim - covered);
    return view;
}

/* NumPy makes the result with the indices' dimensions in front, and then moves them to their place. */
static Tensor *gathered(Tensor *view, const Indices *indices)
{
    Tensor *result = tt_index(view, indices);
    int leading = 0, end = indices->count, covered = 0;
    while (!indices->items[leading])
        leading++;
    while (!indices->items[end - 1])
        end--;
    for (int i = leading; i < end; i++) {
        if (!indices->items[i])
            return result; /* They stay in front. */
        covered += indices->items[i]->dtype == TT_BOOL ? indices->items[i]->ndim : 1;
    }
    if (leading == 0)
        return result;
    Shape places = {.count = result->ndim - (view->ndim - covered)}, front = places;
    for (int i = 0; i < places.count; i++) {
        places.items[i] = leading + i;
        front.items[i] = i;
    }
    Tensor *made = tt_movedim(result, tt_ints(&places), tt_ints(&front)), *model = tt_alias(made);
    for (int i = 0; i < front.count && made->numel > 0; i++)
        model->strides[i] = made->numel * (front.count - i);
    return np_view_of_new(
               tt_alias(tt_movedim(np_in_order_of(made, &model, 1), tt_ints(&front), tt_ints(&places))))
        .object;
}

Value np_get_item(Value self, Value key)
{
    Subscript subscript;
    Tensor *t = read_key(&subscript, self.object, key);
    if (subscript.is_advanced)
        t = gathered(t, &subscript.indices);
    return np_note_view(subscript.has_ellipsis ? np_array(t) : np_result(t), self, false);
}

static void expect_values_for_mask(Tensor *mask, const Tensor *values)
{
    if (values->ndim > 1)
        tt_raise(TT_TYPE_ERROR,
                 "NumPy boolean array indexing assignment requires a 0 or 1-dimensional input, input has %d "
                 "dimensions",
                 values->ndim);
    const int64_t kept = values->numel == 1 ? 1 : tt_item(tt_count_nonzero(mask, TT_NO_INTS)).integer;
    if (values->numel != kept)
        tt_raise(TT_VALUE_ERROR,
                 "NumPy boolean array indexing assignment cannot assign %ld input values to the %ld output "
                 "values where the mask is true",
                 values->numel, kept);
}

static void put(Tensor *view, const Subscript *subscript, Tensor *values)
{
    const Indices *indices = &subscript->indices;
    Tensor *first = indices->items[0];
    if (indices->count == 1 && !subscript->has_ellipsis && first->dtype == TT_BOOL &&
        tt_same_ints(tt_sizes(first), tt_sizes(view)))
        expect_values_for_mask(first, values);
    while (values->ndim > 1 && values->sizes[0] == 1)
        values = tt_select(values, 0, 0);
    tt_index_put(view, indices, np_forward(values), false, true);
}

void np_set_item(Value self, Value key, Value item)
{
    np_expect_writable(self.object, "assignment destination");
    Subscript subscript;
    Tensor *view = read_key(&subscript, self.object, key), *values = np_as_array(item, view->dtype);
    if (subscript.is_advanced)
        put(view, &subscript, values);
    else if (view->ndim == 0 && values->ndim > 0 && !subscript.has_ellipsis)
        tt_raise(TT_VALUE_ERROR, "setting an array element with a sequence.");
    else
        np_assign(view, values);
}
