/* gather and scatter, whose index has a place for every element moved. */
#include "engine/create/create.h"
#include "engine/elementwise/gradient_terms.h"
#include "engine/shapes/internal.h"
#include "runtime/text.h"

/* A 0-d tensor counts as having one element along one dimension. */
static Ints sizes_or_one(const Tensor *t)
{
    static const int64_t one[] = {1};
    return t->ndim ? tt_sizes(t) : (Ints){one, 1};
}

/* The part of t that the index reaches, with `size_along` for the dimension `dim`. */
static Tensor *corner_of(const Tensor *t, const Tensor *index, int dim, int64_t size_along)
{
    Tensor *corner = tt_alias(t);
    for (int i = 0; i < t->ndim; i++)
        corner->sizes[i] = i == dim ? size_along : sizes_or_one(index).items[i];
    return corner;
}

static void move_along(IndexAction action, const Tensor *t, int dim, Tensor *index, const Tensor *dense)
{
    if (index->numel == 0)
        return;
    const Lookup lookup = {sizes_or_one(index), corner_of(dense, index, -1, 0), corner_of(t, index, dim, 1),
                           tt_apart_from(tt_index_on(index, t->device), t), tt_range_of_dim(t, dim, false)};
    if (!tt_run_lookup(&lookup, action))
        tt_complain_of_index(TT_RUNTIME_ERROR, "", tt_first_bad_index(index, lookup.range), dim,
                             lookup.range.limit);
}

static void expect_index_dtype(const Tensor *index, const char *operation)
{
    if (index->numel > 0 && !is_index_dtype(index->dtype))
        tt_raise(TT_RUNTIME_ERROR, "%s(): Expected dtype int32/int64 for index", operation);
}

static void expect_same_rank(const Tensor *index, const Tensor *t, const char *argument)
{
    if (sizes_or_one(index).count != sizes_or_one(t).count)
        tt_raise(TT_RUNTIME_ERROR, "Index tensor must have the same number of dimensions as %s tensor",
                 argument);
}

/* The first dimension, other than `apart_from`, in which the index is larger than t; or -1. */
static int first_excess(const Tensor *index, const Tensor *t, int apart_from)
{
    const Ints sizes = sizes_or_one(index);
    for (int dim = 0; dim < sizes.count; dim++)
        if (dim != apart_from && sizes.items[dim] > sizes_or_one(t).items[dim])
            return dim;
    return -1;
}

static Tensor *gather_gradient(Node *node, int input, Tensor *grad)
{
    return tt_scatter_add_into(tt_zeros_for_input(node, 0, grad), *(int *)tt_state(node), tt_saved(node, 0),
                               grad);
}

Tensor *tt_gather(Tensor *t, int64_t dim, Tensor *index)
{
    static const Derivative derivative = {"GatherBackward0", gather_gradient, 2};
    const int axis = tt_wrap_dim(dim, t->ndim);
    tt_expect_same_device(t, index, "index", "gather");
    expect_index_dtype(index, "gather");
    if (index->numel > 0) {
        expect_same_rank(index, t, "input");
        const int excess = first_excess(index, t, axis);
        if (excess >= 0)
            tt_raise(
                TT_RUNTIME_ERROR,
                "Size does not match at dimension %d expected index %s to be no larger than self %s apart "
                "from dimension %d",
                excess, tt_ints_text(tt_sizes(index)), tt_ints_text(tt_sizes(t)), axis);
    }
    Tensor *result = tt_allocate(tt_sizes(index), t->dtype, t->device);
    move_along(TT_TAKE, t, axis, index, result);
    Node *node = tt_save_indexing(TT_RECORD(&derivative, result, sizeof(int), t), axis, index);
    if (node)
        tt_save(node, 1, t);
    return result;
}

Tensor *tt_take_along_dim(Tensor *t, Tensor *index, int64_t dim)
{
    if (t->ndim != index->ndim)
        tt_raise(
            TT_RUNTIME_ERROR,
            "torch.take_along_dim(): input and indices should have the same number of dimensions, but got %d "
            "dimensions for input, and %d dimensions for indices",
            t->ndim, index->ndim);
    if (index->dtype != TT_INT64)
        tt_raise(TT_RUNTIME_ERROR, "torch.take_along_dim(): dtype of indices should be Long but got %s",
                 tt_dtypes[index->dtype].scalar_name);
    const int axis = tt_wrap_dim(dim, t->ndim);
    const int64_t size = tt_size(t, axis);
    Shape sizes = tt_shape(tt_sizes(t));
    sizes.items[axis] = index->sizes[axis];
    sizes = tt_broadcast_shapes(tt_ints(&sizes), tt_sizes(index));
    index = tt_expand(size ? tt_remainder(index, tt_whole(size)) : index, tt_ints(&sizes));
    sizes.items[axis] = size;
    return tt_gather(tt_expand(t, tt_ints(&sizes)), axis, index);
}

int tt_check_scatter(const Tensor *t, int64_t dim, const Tensor *index, const Tensor *source)
{
    const int axis = tt_wrap_dim(dim, t->ndim);
    tt_expect_same_device(t, index, "index", "scatter");
    tt_expect_same_device(t, source, "src", "scatter");
    expect_index_dtype(index, "scatter");
    if (!source->is_number && source->dtype != t->dtype)
        tt_raise(TT_RUNTIME_ERROR, "scatter(): Expected self.dtype to be equal to src.dtype");
    if (index->numel == 0)
        return axis;
    expect_same_rank(index, t, "self");
    /* PyTorch reads the source's sizes, up to one that is too small, before it counts them. */
    for (int d = 0; source->ndim > 0 && d < index->ndim && first_excess(index, t, axis) < 0; d++)
        if (index->sizes[d] > tt_size(source, d))
            break;
    if (!source->is_number)
        expect_same_rank(index, source, "src");
    if (first_excess(index, t, axis) >= 0 || (!source->is_number && first_excess(index, source, -1) >= 0))
        tt_raise(TT_RUNTIME_ERROR, "Expected index %s to be no larger than self %s apart from dimension %d%s",
                 tt_ints_text(tt_sizes(index)), tt_ints_text(tt_sizes(t)), axis,
                 source->is_number
                     ? ""
                     : tt_format(" and to be no larger size than src %s", tt_ints_text(tt_sizes(source))));
    return axis;
}

static Tensor *scatter_add_gradient(Node *node, int input, Tensor *grad)
{
    return input == 0 ? grad : tt_gather(grad, *(int *)tt_state(node), tt_saved(node, 0));
}

static Tensor *scatter_gradient(Node *node, int input, Tensor *grad)
{
    return input == 0 ? tt_scatter(grad, *(int *)tt_state(node), tt_saved(node, 0), tt_whole(0))
                      : scatter_add_gradient(node, input, grad);
}

static Tensor *scatter(IndexAction action, Tensor *t, int64_t dim, Tensor *index, Tensor *source,
                       Destination destination)
{
    static const Derivative of_tensor = {"ScatterBackward0", scatter_gradient};
    static const Derivative of_number = {"ScatterBackward1", scatter_gradient};
    static const Derivative of_sum = {"ScatterAddBackward0", scatter_add_gradient};
    const int axis = tt_check_scatter(t, dim, index, source);
    Tensor *result = tt_begin_write(t, source, destination);
    tt_expect_no_internal_overlap(result);
    if (index->numel > 0)
        move_along(action, result, axis, index,
                   source->is_number ? tt_element_for(t, source) : tt_apart_from(source, result));
    const Derivative *derivative = action == TT_PUT_SUM ? &of_sum
                                   : source->is_number  ? &of_number
                                                        : &of_tensor;
    Node *node = tt_end_write(derivative, result, t, source->is_number ? NULL : source, sizeof(int), 1);
    const bool needs_index =
        node && (action != TT_PUT_SUM || (!source->is_number && tt_needs_gradient(node, 1)));
    tt_save_indexing(node, axis, needs_index ? index : NULL);
    return result;
}

Tensor *tt_scatter(Tensor *t, int64_t dim, Tensor *index, Tensor *source)
{
    return scatter(TT_PUT, t, dim, index, source, TO_CONTIGUOUS_COPY);
}

Tensor *tt_scatter_into(Tensor *self, int64_t dim, Tensor *index, Tensor *source)
{
    return scatter(TT_PUT, self, dim, index, source, TO_SELF);
}

Tensor *tt_scatter_add(Tensor *t, int64_t dim, Tensor *index, Tensor *source)
{
    return scatter(TT_PUT_SUM, t, dim, index, source, TO_CONTIGUOUS_COPY);
}

Tensor *tt_scatter_add_into(Tensor *self, int64_t dim, Tensor *index, Tensor *source)
{
    return scatter(TT_PUT_SUM, self, dim, index, source, TO_SELF);
}

typedef struct {
    int dim;
    ScatterReduction reduction;
    bool include_self;
} Reducing;

enum { SAVED_SELF, SAVED_INDEX, SAVED_SOURCE, SAVED_RESULT, SAVED_COUNT };

static Tensor *zeros_as_ones(Tensor *t)
{
    return tt_masked_fill(t, is_zero(t), tt_whole(1));
}

/* How many values went into each element's mean. */
static Tensor *mean_counts(const Tensor *like, const Reducing *reducing, Tensor *index)
{
    Tensor *counts = tt_full(tt_sizes(like), tt_integer(reducing->include_self), like->dtype, like->device);
    return zeros_as_ones(tt_scatter_add_into(counts, reducing->dim, index, tt_whole(1)));
}

static Tensor *refuse_second_derivative(Node *node, int input, Tensor *grad)
{
    tt_raise(TT_RUNTIME_ERROR,
             "scatter_reduce(): Double backward is unsupported for src when >1 zeros in src are "
             "scattered to the same position in self");
}

/* Each factor's gradient is the product of the others, found without dividing by zero. */
static Tensor *product_gradient(Node *node, int input, Tensor *grad)
{
    static const Derivative dead_end = {"torch::autograd::Error", refuse_second_derivative};
    const Reducing *reducing = tt_state(node);
    const int dim = reducing->dim;
    Tensor *index = tt_saved(node, SAVED_INDEX), *self = tt_saved(node, SAVED_SELF);
    Tensor *source = tt_saved(node, SAVED_SOURCE);
    if (input == 0) {
        self = zeros_as_ones(self);
        Tensor *product =
            tt_scatter_reduce(self, dim, index, source, TT_SCATTER_PROD, reducing->include_self);
        return tt_div(tt_mul(grad, product), self);
    }
    Tensor *vanishes = is_zero(source);
    Tensor *zero_counts =
        tt_gather(tt_scatter_add(tt_zeros_like(self), dim, index, tt_to(vanishes, self->dtype, TT_NO_DEVICE)),
                  dim, index);
    Tensor *is_only_zero = tt_logical_and(vanishes, tt_eq(zero_counts, tt_whole(1)));
    Tensor *others = tt_scatter_reduce(self, dim, index, tt_masked_fill(source, is_only_zero, tt_whole(1)),
                                       TT_SCATTER_PROD, reducing->include_self);
    Tensor *result = tt_where(
        is_only_zero, tt_gather(tt_mul(grad, others), dim, index),
        tt_div(tt_gather(tt_mul(grad, tt_saved(node, SAVED_RESULT)), dim, index), zeros_as_ones(source)));
    if (tt_is_tracked(result) && tt_item(tt_any(tt_gt(zero_counts, tt_whole(1)), TT_NO_INTS, false)).integer)
        TT_RECORD(&dead_end, result, 0, result);
    return result;
}

/* Those that tie for the extreme share its gradient. */
static Tensor *extreme_gradient(Node *node, int input, Tensor *grad)
{
    const int dim = ((Reducing *)tt_state(node))->dim;
    Tensor *index = tt_saved(node, SAVED_INDEX), *result = tt_saved(node, SAVED_RESULT);
    Tensor *self_wins = tt_to(tt_eq(tt_saved(node, SAVED_SELF), result), grad->dtype, TT_NO_DEVICE);
    Tensor *source_wins =
        tt_to(tt_eq(tt_saved(node, SAVED_SOURCE), tt_gather(result, dim, index)), grad->dtype, TT_NO_DEVICE);
    Tensor *share = tt_div(grad, tt_scatter_add(self_wins, dim, index, source_wins));
    return input == 0 ? tt_mul(self_wins, share) : tt_mul(source_wins, tt_gather(share, dim, index));
}

static Tensor *sum_gradient(Node *node, int input, Tensor *grad)
{
    return input == 0 ? grad
                      : tt_gather(grad, ((Reducing *)tt_state(node))->dim, tt_saved(node, SAVED_INDEX));
}

static Tensor *mean_gradient(Node *node, int input, Tensor *grad)
{
    Tensor *counts = mean_counts(grad, tt_state(node), tt_saved(node, SAVED_INDEX));
    return tt_div(sum_gradient(node, input, grad), sum_gradient(node, input, counts));
}

static Tensor *scatter_reduce_gradient(Node *node, int input, Tensor *grad)
{
    const Reducing *reducing = tt_state(node);
    Tensor *index = tt_saved(node, SAVED_INDEX);
    grad = reducing->reduction == TT_SCATTER_SUM    ? sum_gradient(node, input, grad)
           : reducing->reduction == TT_SCATTER_PROD ? product_gradient(node, input, grad)
           : reducing->reduction == TT_SCATTER_MEAN ? mean_gradient(node, input, grad)
                                                    : extreme_gradient(node, input, grad);
    return input == 0 && !reducing->include_self ? tt_scatter(grad, reducing->dim, index, tt_whole(0)) : grad;
}

/* Records nothing. */
static void reduce_into(Tensor *result, const Reducing *reducing, Tensor *index, Tensor *source)
{
    static const IndexAction actions[] = {[TT_SCATTER_SUM] = TT_PUT_SUM,
                                          [TT_SCATTER_PROD] = TT_PUT_PRODUCT,
                                          [TT_SCATTER_MEAN] = TT_PUT_SUM,
                                          [TT_SCATTER_AMAX] = TT_PUT_GREATEST,
                                          [TT_SCATTER_AMIN] = TT_PUT_LEAST};
    const ScatterReduction reduction = reducing->reduction;
    if (!reducing->include_self) /* Any one of its values is as good a start for an extreme as there is. */
        move_along(TT_PUT, result, reducing->dim, index,
                   reduction >= TT_SCATTER_AMAX
                       ? source
                       : tt_element_for(result, tt_whole(reduction == TT_SCATTER_PROD)));
    if (reduction == TT_SCATTER_MEAN && result->dtype == TT_BOOL)
        tt_raise(TT_NOT_IMPLEMENTED_ERROR, "\"%s\" not implemented for 'Bool'",
                 index->numel ? "scatter_gather_tensor_cpu_reduce_mean" : "div_floor_cpu");
    move_along(actions[reduction], result, reducing->dim, index, source);
    if (reduction == TT_SCATTER_MEAN)
        tt_map(&(Map){tt_is_floating(result->dtype) ? MAP_div : MAP_floor_divide,
                      {tt_alias_counted_apart(result), mean_counts(result, reducing, index)},
                      .in_place = true});
}

static Tensor *scatter_reduce(Tensor *t, Reducing reducing, Tensor *index, Tensor *source,
                              Destination destination)
{
    static const Derivative derivative = {"ScatterReduceBackward0", scatter_reduce_gradient, SAVED_COUNT};
    if (source->is_number)
        source = tt_expand(tt_element_for(t, source), tt_sizes(index));
    Tensor *result = tt_begin_write(t, source, destination);
    tt_expect_no_internal_overlap(result);
    Tensor *original = result == t && (tt_is_tracked(t) || tt_is_tracked(source)) ? tt_clone(t) : t;
    reduce_into(result, &reducing, index, tt_apart_from(source, result));

    Node *node = tt_end_write(&derivative, result, t, source, sizeof reducing, SAVED_COUNT);
    if (node) {
        *(Reducing *)tt_state(node) = reducing;
        Tensor *saved[] = {
            [SAVED_INDEX] = index, [SAVED_SELF] = original, [SAVED_SOURCE] = source, [SAVED_RESULT] = result};
        for (int slot = 0; slot < SAVED_COUNT; slot++)
            tt_save(node, slot, saved[slot]);
    }
    return result;
}

Tensor *tt_scatter_reduce(Tensor *t, int64_t dim, Tensor *index, Tensor *source, ScatterReduction reduction,
                          bool include_self)
{
    const Reducing reducing = {tt_check_scatter(t, dim, index, source), reduction, include_self};
    return scatter_reduce(t, reducing, index, source, TO_CONTIGUOUS_COPY);
}

Tensor *tt_scatter_reduce_into(Tensor *self, int64_t dim, Tensor *index, Tensor *source,
                               ScatterReduction reduction, bool include_self)
{
    const Reducing reducing = {tt_check_scatter(self, dim, index, source), reduction, include_self};
    return scatter_reduce(self, reducing, index, source, TO_SELF);
}
