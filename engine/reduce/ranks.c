/* Sorting, and elements by rank: the top k, the kth, medians, modes and quantiles. */
#include <limits.h>
#include <math.h>
#include <string.h>

#include "engine/create/create.h"
#include "engine/elementwise/gradient_terms.h"
#include "engine/reduce/lanes.h"
#include "engine/reduce/ordering.h"
#include "engine/reduce/ties.h"
#include "engine/shapes/shapes.h"

static int64_t length_along(const Tensor *t, int dim)
{
    return t->ndim ? t->sizes[dim] : 1;
}

/* Swaps dim with the last dimension, unknown to autograd. */
static Tensor *swapped_with_last(Tensor *t, int dim)
{
    return dim >= t->ndim - 1 ? t : tt_alias(tt_transpose(tt_alias(t), dim, -1));
}

/* Runs a job, of which `ranks` gives first, count and the order, along dim. Records nothing. */
static Picked rank(Tensor *t, int dim, SortJob ranks, TieOrder ties)
{
    ranks.length = length_along(t, dim);
    if (ranks.length > INT_MAX)
        tt_raise(TT_RUNTIME_ERROR, "The dimension being sorted can not have more than INT_MAX elements.");
    Tensor *rows = tt_packed(swapped_with_last(t, dim), t->dtype);
    Shape sizes = tt_shape(tt_sizes(rows));
    if (sizes.count > 0)
        sizes.items[sizes.count - 1] = ranks.count;
    Tensor *values = tt_allocate(tt_ints(&sizes), t->dtype, t->device);
    Tensor *indices = tt_allocate(tt_ints(&sizes), TT_INT64, t->device);
    if (values->numel > 0) {
        ranks.dtype = t->dtype;
        ranks.rows = values->numel / ranks.count;
        ranks.input = tt_data(rows);
        ranks.values = tt_data(values);
        ranks.positions = (int64_t *)tt_data(indices);
        tt_charge_elements(2 * t->numel + 8 * values->numel);
        TT_LAUNCH(t->device, sort, &ranks);
        if (t->device == TT_CPU)
            tt_break_ties(&ranks, ties);
    }
    return (Picked){swapped_with_last(values, dim), swapped_with_last(indices, dim)};
}

static Picked sort_whole(Tensor *t, int dim, bool descending, TieOrder ties)
{
    return rank(t, dim, (SortJob){.count = length_along(t, dim), .descending = descending}, ties);
}

static Tensor *laid_out_like(Tensor *t, const Tensor *model)
{
    if (tt_same_ints(tt_strides(t), tt_strides(model)))
        return t;
    Tensor *copy = tt_allocate_like(model, t->dtype, t->device);
    tt_raw_copy(copy, t);
    return copy;
}

Picked tt_sort(Tensor *t, int64_t dim, bool descending, bool stable)
{
    const int along = tt_wrap_dim(dim, t->ndim);
    stable |= t->ndim > 0 && t->strides[along] == 0; /* PyTorch leaves an expanded dimension as it is. */
    const Picked sorted = sort_whole(t, along, descending, stable ? TIES_IN_ORDER : TIES_AS_SORT);
    const Picked result = {laid_out_like(sorted.values, t), laid_out_like(sorted.indices, t)};
    return tt_record_picked("SortBackward0", result, t, along);
}

/* A contiguous tensor of the given sizes with t's elements, unknown to autograd. */
static Tensor *packed_as(Tensor *t, Ints sizes)
{
    t = tt_packed(t, t->dtype);
    const Shape strides = tt_contiguous_strides(sizes);
    return tt_alias_strided(t, sizes, tt_ints(&strides), t->offset);
}

Picked tt_topk(Tensor *t, int64_t k, int64_t dim, bool largest)
{
    const int along = tt_wrap_dim(dim, t->ndim);
    if (k < 0 || k > length_along(t, along))
        tt_raise(TT_RUNTIME_ERROR, "selected index k out of range");
    if (t->dtype == TT_BOOL)
        tt_raise(TT_RUNTIME_ERROR, "topk does not support bool dtypes on %s",
                 t->device == TT_CPU ? "CPU" : "CUDA");
    Picked top = rank(t, along, (SortJob){.count = t->ndim ? k : 1, .descending = largest}, TIES_AS_TOPK);
    if (along < t->ndim - 1)
        top = (Picked){packed_as(top.values, tt_sizes(top.values)),
                       packed_as(top.indices, tt_sizes(top.indices))};
    return tt_record_picked("TopkBackward0", top, t, along);
}

/* Shapes and records one pick from each of t's lanes. */
static Picked finish_picks(const char *name, Picked picks, Tensor *t, int dim, bool keepdim)
{
    const Shape sizes = tt_reduced_sizes(tt_sizes(t), 1u << dim, keepdim);
    const Picked result = {packed_as(picks.values, tt_ints(&sizes)),
                           packed_as(picks.indices, tt_ints(&sizes))};
    return tt_record_picked(name, result, t, dim);
}

static int dim_with_elements(const Tensor *t, int64_t dim, const char *operation)
{
    const int along = tt_wrap_dim(dim, t->ndim);
    tt_expect_elements_along(t, along, operation);
    return along;
}

static void refuse_bool(const Tensor *t, const char *cpu_kernel, const char *gpu_kernel)
{
    if (t->dtype == TT_BOOL && t->numel > 0)
        tt_lacks_kernel(t->device == TT_CPU ? cpu_kernel : gpu_kernel, t->dtype);
}

Picked tt_kthvalue(Tensor *t, int64_t k, int64_t dim, bool keepdim)
{
    const int along = dim_with_elements(t, dim, "kthvalue()");
    if (k < 1 || k > length_along(t, along))
        tt_raise(TT_RUNTIME_ERROR, "kthvalue(): selected number k out of range for dimension %d", along);
    if (t->ndim > 0)
        refuse_bool(t, "kthvalue_cpu", "kthvalue_cuda");
    const Picked kth = rank(t, along, (SortJob){.first = k - 1, .count = 1}, TIES_AS_KTHVALUE);
    return finish_picks("KthvalueBackward0", kth, t, along, keepdim);
}

Tensor *tt_values_of_ranks(Tensor *t, int64_t first, int64_t count)
{
    return rank(t, t->ndim - 1, (SortJob){.first = first, .count = count}, TIES_IN_ORDER).values;
}

static Picked gather_picks(Picked picks, int dim, Tensor *index)
{
    return (Picked){tt_gather(picks.values, dim, index), tt_gather(picks.indices, dim, index)};
}

Picked tt_mode(Tensor *t, int64_t dim, bool keepdim)
{
    const int along = dim_with_elements(t, dim, "mode()");
    const Picked sorted = sort_whole(tt_at_least(swapped_with_last(tt_alias(t), along), 1),
                                     t->ndim ? t->ndim - 1 : 0, false, TIES_AS_SORT);
    Tensor *values = tt_packed(sorted.values, t->dtype == TT_BOOL ? TT_UINT8 : t->dtype);
    Tensor *places =
        tt_arange(tt_integer(0), tt_integer(tt_size(values, -1)), tt_integer(1), TT_INT64, t->device);
    Tensor *earlier = tt_roll(values, TT_INTS(1), TT_INTS(-1));
    Tensor *starts_run = tt_gt(tt_ne(values, earlier), tt_isnan(earlier)); /* The NaNs are one run. */
    Tensor *equals_before = tt_sub(places, tt_cummax(tt_where(starts_run, places, tt_whole(0)), -1).values);
    const Picked mode = gather_picks(sorted, -1, tt_argmax(equals_before, TT_INTS(-1), true));
    return finish_picks(
        "ModeBackward0",
        (Picked){swapped_with_last(mode.values, along), swapped_with_last(mode.indices, along)}, t, along,
        keepdim);
}

static Tensor *count_numbers(Tensor *t, int64_t dim)
{
    return tt_sum(tt_eq(t, t), TT_INTS(dim), true, TT_NO_DTYPE);
}

/* A GPU is not asked, since the answer would have to be waited for. */
static bool may_hold_nan(Tensor *t)
{
    return tt_is_floating(t->dtype) &&
           (t->device != TT_CPU || t->numel == 0 || isnan(tt_item(tt_max(tt_alias(t))).real));
}

/* Keeps dim. Records nothing. */
static Picked medians(Tensor *t, int dim, bool ignores_nan, bool wants_indices)
{
    const int64_t middle = (length_along(t, dim) - 1) / 2;
    if (!may_hold_nan(t))
        return rank(t, dim, (SortJob){.first = middle, .count = 1}, TIES_IN_ORDER);
    if (ignores_nan) {
        Tensor *numbers = count_numbers(t, dim);
        Tensor *ranks = tt_floor_divide(tt_sub(numbers, tt_whole(1)), tt_whole(2));
        return gather_picks(sort_whole(t, dim, false, TIES_IN_ORDER), dim,
                            tt_where(tt_eq(numbers, tt_whole(0)), tt_whole(middle), ranks));
    }
    /* A lane's maximum is its first NaN, if it has one. */
    const Reduction maximum = {.fold = FOLD_MAX, .dtype = t->dtype, .wants_positions = wants_indices};
    const Picked largest = tt_reduce(t, 1u << dim, true, &maximum);
    const Picked median = rank(t, dim, (SortJob){.first = middle, .count = 1}, TIES_IN_ORDER);
    Tensor *has_nan = tt_isnan(largest.values);
    return (Picked){tt_where(has_nan, largest.values, median.values),
                    wants_indices ? tt_where(has_nan, largest.indices, median.indices) : NULL};
}

Tensor *tt_median(Tensor *t, bool ignores_nan)
{
    refuse_bool(t, "median_cpu", "median_cuda");
    Tensor *median;
    if (t->numel > 0) {
        median =
            packed_as(medians(packed_as(t, TT_INTS(t->numel)), 0, ignores_nan, false).values, TT_EMPTY_INTS);
    } else {
        median = tt_allocate(TT_EMPTY_INTS, t->dtype, t->device);
        tt_raw_fill(median, tt_real(NAN));
    }
    return tt_record_element(ignores_nan ? "NanmedianBackward0" : "MedianBackward0", median, t);
}

Picked tt_median_along(Tensor *t, int64_t dim, bool keepdim, bool ignores_nan)
{
    const int along = dim_with_elements(t, dim, "median()");
    if (t->dtype == TT_BOOL)
        tt_lacks_kernel(t->device == TT_CPU ? "median_out" : "median_out_impl", t->dtype);
    return finish_picks(ignores_nan ? "NanmedianBackward1" : "MedianBackward1",
                        medians(t, along, ignores_nan, true), t, along, keepdim);
}

typedef enum { LINEAR, LOWER, HIGHER, MIDPOINT, NEAREST } Interpolation;

static Interpolation interpolation_named(const char *name)
{
    static const char *const names[] = {"linear", "lower", "higher", "midpoint", "nearest"};
    for (Interpolation interpolation = LINEAR; interpolation <= NEAREST; interpolation++)
        if (strcmp(name, names[interpolation]) == 0)
            return interpolation;
    tt_raise(TT_RUNTIME_ERROR,
             "quantile() interpolation must be one of linear, lower, higher, midpoint or nearest, but got %s",
             name);
}

static void check_quantile(const Tensor *t, Tensor *q)
{
    const char *complaint = t->numel == 0           ? "input tensor must be non-empty"
                            : q->ndim > 1           ? "q must be a scalar or 1D tensor"
                            : t->dtype < TT_FLOAT32 ? "input tensor must be either float or double dtype"
                            : q->dtype != t->dtype  ? "q tensor must be same dtype as the input tensor"
                            : q->device != t->device
                                ? "q tensor must be on the same device as the input tensor"
                                : NULL;
    if (!complaint && !tt_equal(tt_clamp(tt_alias(q), tt_whole(0), tt_whole(1)), q))
        complaint = "q values must be in the range [0, 1]";
    if (complaint)
        tt_raise(TT_RUNTIME_ERROR, "quantile() %s", complaint);
}

/* The fractional rank of each quantile in each sorted row. */
static Tensor *quantile_ranks(Tensor *sorted, Tensor *q, bool ignores_nan)
{
    Tensor *numbers = count_numbers(sorted, -1), *last = tt_whole(tt_size(sorted, -1) - 1);
    if (ignores_nan)
        return tt_clamp(tt_mul(q, tt_sub(numbers, tt_whole(1))), tt_whole(0), NULL);
    return tt_where(tt_le(numbers, last), last, weighted(q, last));
}

/* Leaves a dimension of size 1 in its place. */
static Tensor *lanes_last(Tensor *t, int dim)
{
    return dim == t->ndim - 1 ? t : tt_transpose(tt_unsqueeze(t, -1), dim, -1);
}

static Tensor *at_ranks(Tensor *sorted, Tensor *whole_ranks)
{
    return tt_gather(sorted, -1, tt_packed(whole_ranks, TT_INT64));
}

Tensor *tt_quantile(Tensor *t, Tensor *q, Ints dims, bool keepdim, const char *interpolation,
                    bool ignores_nan)
{
    const Interpolation method = interpolation_named(interpolation);
    check_quantile(t, q);
    const DimSet set = tt_dim_set(t, dims);
    Shape sizes = tt_reduced_sizes(tt_sizes(t), set, keepdim);
    tt_expect_few_dims(sizes.count + 1);
    sizes.items[sizes.count++] = tt_lane_length(tt_sizes(t), set);
    if (sizes.items[sizes.count - 1] > 1 << 24)
        tt_raise(TT_RUNTIME_ERROR, "quantile() input tensor is too large");
    Tensor *rows = dims.count == 0 ? tt_flatten(t, 0, -1) : lanes_last(t, __builtin_ctz(set));
    Tensor *sorted = tt_reshape(tt_sort(rows, -1, false, false).values, tt_ints(&sizes));

    Tensor *ranks = quantile_ranks(sorted, q, ignores_nan);
    Tensor *whole = method == HIGHER ? tt_ceil(ranks) : method == NEAREST ? tt_round(ranks) : tt_floor(ranks);
    Tensor *result = at_ranks(sorted, whole);
    if (method == LINEAR || method == MIDPOINT) {
        Tensor *weights = method == LINEAR ? tt_sub(ranks, tt_detach(whole)) : tt_constant(0.5);
        result = tt_map(&(Map){MAP_lerp, {result, at_ranks(sorted, tt_ceil(ranks)), weights}});
        tt_rename_grad_fn(result, "LerpBackward1"); /* PyTorch's weights are a tensor for a midpoint too. */
        ++*tt_version(result);                      /* It interpolates in place. */
    }
    if (q->ndim > 0) {
        tt_assign_view(result, tt_unsqueeze(result, 0), "UnsqueezeBackward1");
        tt_assign_view(result, tt_transpose(result, 0, -1), "TransposeBackward1");
    }
    return tt_assign_view(result, tt_squeeze(result, -1), "SqueezeBackward4");
}
