/* Looking values up and counting them: searchsorted, isin, unique, bincount and histc. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "engine/create/create.h"
#include "engine/elementwise/elementwise.h"
#include "engine/jobs/sort.h"
#include "engine/reduce/lanes.h"
#include "engine/reduce/ordering.h"
#include "engine/shapes/internal.h"
#include "runtime/budget.h"

#define SEARCH "torch.searchsorted(): "

static double least_of(Tensor *t)
{
    return tt_scalar_real(tt_item(tt_min(tt_alias(t))));
}

static double greatest_of(Tensor *t)
{
    return tt_scalar_real(tt_item(tt_max(tt_alias(t))));
}

static void check_sorter(const Tensor *sorted, Tensor *sorter)
{
    if (!tt_same_ints(tt_sizes(sorter), tt_sizes(sorted)))
        tt_raise(
            TT_RUNTIME_ERROR,
            SEARCH
            "boundary and sorter must have the same size, but got boundary tensor %sand got sorter tensor %s",
            tt_ints_text(tt_sizes(sorted)), tt_ints_text(tt_sizes(sorter)));
    if (sorter->dtype != TT_INT64)
        tt_raise(TT_RUNTIME_ERROR, SEARCH "sorter must be a tensor of long dtype but got dtype %s",
                 tt_dtypes[sorter->dtype].scalar_name);
    if (sorter->numel > 0 && (least_of(sorter) < 0 || greatest_of(sorter) >= tt_size(sorter, -1)))
        tt_raise(TT_RUNTIME_ERROR, SEARCH "sorter index out of range");
}

static void check_search(const Tensor *sorted, const Tensor *values)
{
    if (sorted->device != values->device && !values->is_number)
        tt_raise(TT_RUNTIME_ERROR,
                 SEARCH "boundaries and input value tensors should have same device type, but got boundaries "
                        "tensor device type %s and input value tensor device type %s",
                 tt_device_name(sorted->device), tt_device_name(values->device));
    if (values->ndim == 0 && sorted->ndim != 1)
        tt_raise(TT_RUNTIME_ERROR,
                 SEARCH "input value can be a scalar only when boundaries tensor dimension is 1, but we got "
                        "boundaries tensor dim(%d) and input value's dim(0) numel(1)",
                 sorted->ndim);
    if (sorted->ndim == 0)
        tt_raise(TT_RUNTIME_ERROR,
                 SEARCH "boundaries tensor should have positive dimension, but got 0 dimension");
    if (sorted->ndim > 1 &&
        !tt_same_ints((Ints){sorted->sizes, sorted->ndim - 1}, (Ints){values->sizes, values->ndim - 1}))
        tt_raise(
            TT_RUNTIME_ERROR,
            SEARCH
            "boundaries tensor should be 1 dimension or the first N-1 dimensions of boundaries tensor and "
            "input value tensor must match, but we got boundaries tensor %s and input value tensor %s",
            tt_ints_text(tt_sizes(sorted)), tt_ints_text(tt_sizes(values)));
}

Tensor *tt_searchsorted(Tensor *sorted, Tensor *values, bool right, Tensor *sorter)
{
    check_search(sorted, values);
    if (sorter) {
        check_sorter(sorted, sorter);
        sorted = tt_gather(tt_alias(sorted), -1, sorter);
    }
    const DType dtype = tt_result_type((Tensor *[]){sorted, values}, 2);
    if (dtype == TT_BOOL)
        tt_lacks_kernel(sorted->device == TT_CPU ? "searchsorted_out_cpu" : "searchsorted_out_cuda", dtype);
    Tensor *positions = tt_allocate(tt_sizes(values), TT_INT64, sorted->device);
    if (positions->numel == 0)
        return positions;
    const int64_t count = sorted->ndim == 1 ? values->numel : tt_size(values, -1);
    if (values->is_number) /* One that the dtype cannot hold wraps around, as in PyTorch. */
        values = tt_placed(tt_packed(values, dtype), sorted->device);
    const SortJob job = {
        .dtype = dtype,
        .rows = values->numel / count,
        .length = tt_size(sorted, -1),
        .input = tt_data(tt_packed(sorted, dtype)),
        .count = count,
        .positions = (int64_t *)tt_data(positions),
        .queries = tt_data(tt_packed(values, dtype)),
        .after_equals = right,
    };
    tt_charge_elements(8 * (64 - __builtin_clzll((uint64_t)job.length | 1)) * values->numel);
    TT_LAUNCH(sorted->device, sort, &job);
    return positions;
}

static Tensor *flat_alias(Tensor *t)
{
    return tt_reshape(tt_alias(t), TT_INTS(t->numel));
}

static Tensor *find_among(Tensor *row, Tensor *candidates)
{
    if (candidates->is_number)
        return tt_eq(row, candidates);
    if (candidates->numel == 0)
        return tt_zeros(tt_sizes(row), TT_BOOL, candidates->device);
    Tensor *sorted = tt_sort(flat_alias(candidates), 0, false, true).values;
    Tensor *places = tt_searchsorted(tt_narrow(sorted, 0, 0, sorted->numel - 1), row, false, NULL);
    return tt_eq(tt_take(sorted, places), row);
}

/* Whether a plain loop over them is quicker than the kernels. */
static bool are_few_at_hand(const Tensor *t, DType dtype)
{
    enum { FEW = 64 };
    return t->device == TT_CPU && t->dtype == dtype && t->numel > 0 && t->numel <= FEW && tt_is_contiguous(t);
}

static Tensor *find_among_few(const Tensor *elements, const Tensor *candidates)
{
    Tensor *result = tt_allocate(tt_sizes(elements), TT_BOOL, TT_CPU);
    const int64_t *wanted = (const int64_t *)tt_data(elements), *known = (const int64_t *)tt_data(candidates);
    tt_charge(elements->numel * candidates->numel);
    for (int64_t i = 0; i < elements->numel; i++) {
        bool is_found = false;
        for (int64_t k = 0; k < candidates->numel; k++)
            is_found |= known[k] == wanted[i];
        tt_data(result)[i] = is_found;
    }
    return result;
}

Tensor *tt_isin(Tensor *elements, Tensor *candidates)
{
    if (elements->dtype == TT_BOOL || candidates->dtype == TT_BOOL)
        tt_raise(TT_RUNTIME_ERROR, "Unsupported input type encountered for isin(): Bool");
    if (are_few_at_hand(elements, TT_INT64) && are_few_at_hand(candidates, TT_INT64))
        return find_among_few(elements, candidates);
    if (elements->ndim == 0)
        return find_among(elements, candidates);
    return tt_alias(tt_view(find_among(flat_alias(elements), candidates), tt_sizes(elements)));
}

/* It fails even if no gradient arrives. */
static Tensor **missing_gradient(Node *node)
{
    tt_lacks_derivative(*(const char **)tt_state(node));
    return NULL;
}

/* PyTorch gives these results a grad_fn, which fails when it is reached. */
static Tensor *record_no_gradient(const char *name, const char *operation, Tensor *result, Tensor *input)
{
    static const Derivative derivative = {"", .all_gradients = missing_gradient};
    if (!tt_is_tracked(input))
        return result;
    result = tt_alias(result);
    Node *node = TT_RECORD(&derivative, result, sizeof operation, input);
    if (node)
        *(const char **)tt_state(node) = operation;
    return tt_rename_grad_fn(result, name);
}

/* The stable order of a matrix's rows, as words in a dictionary, going by their first `width` elements. */
static Tensor *order_by_beginnings(Tensor *rows, int64_t width)
{
    const PoolMark mark = tt_pool_mark();
    Tensor *order =
        tt_arange(tt_integer(0), tt_integer(rows->sizes[0]), tt_integer(1), TT_INT64, rows->device);
    for (int64_t column = width - 1; column >= 0; column--) {
        tt_charge(500);
        Tensor *keys = tt_gather(tt_select(rows, 1, column), 0, order);
        order = tt_pool_release_except(mark, tt_gather(order, 0, tt_sort(keys, 0, false, true).indices));
    }
    return order;
}

/* Whether each of the sorted rows either rises within `width` elements or equals the one before. */
static bool beginnings_decide(Tensor *rows, int64_t width)
{
    Tensor *earlier = tt_slice(rows, 0, 0, -1, 1), *later = tt_slice(rows, 0, 1, INT64_MAX, 1);
    Tensor *rises = tt_lt(tt_narrow(earlier, 1, 0, width), tt_narrow(later, 1, 0, width));
    Tensor *is_settled =
        tt_logical_or(tt_any(rises, TT_INTS(1), false), tt_all(tt_eq(earlier, later), TT_INTS(1), false));
    return tt_item(tt_all(is_settled, TT_NO_INTS, false)).integer;
}

/* Long rows mostly differ early on, which spares sorting by the rest. */
static Tensor *order_of_rows(Tensor *rows)
{
    enum { FIRST_WIDTH = 32, GROWTH = 8 };
    const PoolMark mark = tt_pool_mark();
    for (int64_t width = FIRST_WIDTH; 2 * width < rows->sizes[1]; width *= GROWTH, tt_pool_release(mark)) {
        Tensor *order = order_by_beginnings(rows, width);
        if (beginnings_decide(tt_index_select(rows, 0, order), width))
            return order;
    }
    return order_by_beginnings(rows, rows->sizes[1]);
}

/* Merges equal neighbours among the elements of a vector or the rows of a matrix. `order`, unless it is NULL,
 * says where each of them came from. */
static Unique merge_runs(Tensor *items, Tensor *order, UniqueOptions options)
{
    const int64_t count = items->sizes[0];
    Tensor *changes = tt_ne(tt_slice(items, 0, 1, count, 1), tt_slice(items, 0, 0, count - 1, 1));
    Tensor *parts[] = {tt_full(TT_INTS(count > 0), tt_truth(true), TT_BOOL, items->device),
                       items->ndim == 2 ? tt_any(changes, TT_INTS(1), false) : changes};
    Tensor *is_start = tt_cat(parts, 2, 0);
    Tensor *starts =
        options.wants_counts || items->ndim == 2 ? tt_view(tt_nonzero(is_start), TT_INTS(-1)) : NULL;
    Unique unique = {starts ? tt_index_select(items, 0, starts) : tt_pack(items, is_start)};
    if (options.wants_inverse) {
        unique.inverse = tt_sub(tt_cumsum(is_start, 0, TT_NO_DTYPE), tt_whole(1));
        unique.inverse = order ? tt_scatter(unique.inverse, 0, order, unique.inverse) : unique.inverse;
    }
    if (options.wants_counts)
        unique.counts =
            tt_diff(starts, 1, 0, NULL, tt_full(TT_INTS(1), tt_integer(count), TT_INT64, items->device));
    return unique;
}

/* `weights` is a vector or a number. */
static Tensor *tally(Tensor *bins, int64_t bin_count, Tensor *weights, DType dtype)
{
    /* Whole numbers add up alike in any order, so parts of the input get totals of their own, on threads. */
    enum { PARTS = 8, SPACING = 16 };
    const bool has_parts = dtype == TT_INT64 && bins->device == TT_CPU && bins->numel / 1024 > bin_count;
    Tensor *totals = tt_zeros(TT_INTS(bin_count), dtype, bins->device);
    Tensor *amounts = weights->is_number ? tt_expand(tt_element_for(totals, weights), tt_sizes(bins))
                                         : tt_packed(tt_alias(weights), dtype);
    bins = tt_packed(bins, TT_INT64);
    if (has_parts) {
        const int64_t rest = bins->numel % PARTS, shared = bins->numel - rest;
        Tensor *parts = tt_zeros(TT_INTS(PARTS, bin_count + SPACING), dtype, TT_CPU);
        tt_scatter_add_into(parts, 1, tt_view(tt_narrow(bins, 0, rest, shared), TT_INTS(PARTS, -1)),
                            tt_view(tt_narrow(amounts, 0, rest, shared), TT_INTS(PARTS, -1)));
        totals = tt_sum(tt_narrow(parts, 1, 0, bin_count), TT_INTS(0), false, dtype);
        bins = tt_narrow(bins, 0, 0, rest);
        amounts = tt_narrow(amounts, 0, 0, rest);
    }
    return tt_scatter_add_into(totals, 0, bins, amounts);
}

/* Many integers in a narrow range are counted, which is faster than sorting them. False for any other input.
 */
static bool count_elements(Tensor *elements, UniqueOptions options, Unique *unique)
{
    enum { MANY = 1024 };
    if (tt_kind(elements->dtype) != TT_INTEGER_KIND || elements->numel < MANY || elements->device != TT_CPU)
        return false;
    const int64_t lowest = tt_item(tt_min(elements)).integer, highest = tt_item(tt_max(elements)).integer;
    if ((uint64_t)highest - (uint64_t)lowest >= (uint64_t)elements->numel)
        return false;
    Tensor *bins = tt_packed(elements, TT_INT64);
    bins = lowest == 0 ? bins : tt_sub(bins, tt_whole(lowest));
    Tensor *counts = tally(bins, highest - lowest + 1, tt_whole(1), TT_INT64);
    Tensor *present = tt_view(tt_nonzero(counts), TT_INTS(-1));
    unique->values = tt_packed(tt_add(present, tt_whole(lowest)), elements->dtype);
    if (options.wants_inverse)
        unique->inverse =
            tt_take(tt_sub(tt_cumsum(tt_ne(counts, tt_whole(0)), 0, TT_NO_DTYPE), tt_whole(1)), bins);
    if (options.wants_counts)
        unique->counts = tt_take(counts, present);
    return true;
}

static Unique unique_elements(Tensor *t, UniqueOptions options)
{
    Tensor *elements = flat_alias(t);
    Unique unique = {0};
    if (options.consecutive) {
        unique = merge_runs(elements, NULL, options);
    } else if (!count_elements(elements, options, &unique)) {
        const Picked sorted = tt_sort(elements, 0, false, true);
        unique = merge_runs(sorted.values, sorted.indices, options);
    }
    unique.inverse = unique.inverse ? tt_alias(tt_view(unique.inverse, tt_sizes(t))) : NULL;
    unique.values =
        options.consecutive
            ? record_no_gradient("UniqueConsecutiveBackward0", "unique_consecutive", unique.values, t)
            : record_no_gradient("Unique2Backward0", "_unique2", unique.values, t);
    return unique;
}

static void check_slices(const Tensor *t, int64_t dim)
{
    int empty_dims = 0;
    for (int i = 0; i < t->ndim; i++)
        empty_dims += t->sizes[i] == 0;
    if (tt_size(t, dim) == 0 && empty_dims > 1)
        tt_raise(TT_RUNTIME_ERROR,
                 "Number of zero sized dimensions is more than one, so unique cannot be applied ");
    if (tt_size(t, dim) > 0 && empty_dims > 0)
        tt_raise(TT_RUNTIME_ERROR,
                 "There are 0 sized dimensions, and they aren't selected, so unique cannot be applied");
}

Unique tt_unique(Tensor *t, Ints dims, UniqueOptions options)
{
    if (dims.count == 0)
        return unique_elements(t, options);
    check_slices(t, dims.items[0]);
    Tensor *slices = tt_movedim(tt_alias(t), dims, TT_INTS(0));
    Shape sizes = tt_shape(tt_sizes(slices));
    Tensor *rows = tt_reshape(slices, TT_INTS(sizes.items[0], t->numel ? -1 : 1));
    Tensor *order = options.consecutive ? NULL : order_of_rows(rows);
    Unique unique = merge_runs(order ? tt_index_select(rows, 0, order) : rows, order, options);
    sizes.items[0] = unique.values->sizes[0];
    Tensor *values = tt_alias(tt_movedim(tt_view(unique.values, tt_ints(&sizes)), TT_INTS(0), dims));
    unique.values = options.consecutive
                        ? record_no_gradient("UniqueConsecutiveBackward0", "unique_consecutive", values, t)
                        : record_no_gradient("UniqueDimBackward0", "unique_dim", values, t);
    return unique;
}

Tensor *tt_bincount(Tensor *t, Tensor *weights, int64_t minimum_length)
{
    if (t->dtype == TT_BOOL || tt_is_floating(t->dtype))
        tt_lacks_kernel(t->device == TT_CPU ? "bincount_cpu" : "bincount_cuda", t->dtype);
    if (minimum_length < 0)
        tt_raise(TT_RUNTIME_ERROR, "minlength should be >= 0");
    if (t->ndim == 1 && t->numel == 0)
        return tt_zeros(TT_INTS(minimum_length), TT_INT64, t->device);
    if (t->ndim != 1 || least_of(t) < 0)
        tt_raise(TT_RUNTIME_ERROR, "bincount only supports 1-d non-negative integral inputs.");
    if (weights && !tt_same_ints(tt_sizes(weights), tt_sizes(t)))
        tt_raise(TT_RUNTIME_ERROR, "weights should be 1-d and have the same length as input");
    const int64_t greatest = tt_item(tt_max(t)).integer;
    if (greatest == INT64_MAX)
        tt_raise(TT_RUNTIME_ERROR,
                 "maximum value of input overflowed, it should be < %1$" PRId64 " but got %1$" PRId64,
                 greatest);
    const int64_t bin_count = greatest < minimum_length ? minimum_length : greatest + 1;
    if (!weights)
        return tally(t, bin_count, tt_whole(1), TT_INT64);
    Tensor *totals = tally(t, bin_count, weights, weights->dtype == TT_FLOAT32 ? TT_FLOAT32 : TT_FLOAT64);
    tt_record_underivable("bincount", totals, &weights, 1);
    return totals;
}

/* Every element lies between the ends. */
static Tensor *count_few(const Tensor *t, int64_t bins, float first, float last)
{
    Tensor *counts = tt_zeros(TT_INTS(bins), TT_FLOAT32, TT_CPU);
    for (int64_t i = 0; i < t->numel; i++) {
        const float place = (((const float *)tt_data(t))[i] - first) * (float)bins / (last - first);
        ((float *)tt_data(counts))[place < (float)(bins - 1) ? (int64_t)place : bins - 1]++;
    }
    return counts;
}

/* Where a finite x is so large that the step would be lost, the next number of the dtype. */
static double step_away(double x, double step, DType dtype)
{
    if (dtype == TT_FLOAT16 || dtype == TT_BFLOAT16) /* There PyTorch lets it be lost. */
        return tt_cast(tt_real(x + step), dtype).real;
    if (dtype == TT_FLOAT32 && isfinite(x) && (float)(x + step) == (float)x)
        return nextafterf((float)x, (float)step * INFINITY);
    return dtype == TT_FLOAT64 && isfinite(x) && x + step == x ? nextafter(x, step * INFINITY) : x + step;
}

Tensor *tt_histc(Tensor *t, int64_t bins, double low, double high)
{
    if (bins <= 0)
        tt_raise(TT_RUNTIME_ERROR, "torch.histogram(): bins must be > 0, but got %" PRId64 " for dimension 0",
                 bins);
    const bool spans_all = low == high && t->numel > 0;
    if (spans_all) {
        low = least_of(t);
        high = greatest_of(t);
    }
    if (low == high) {
        low = step_away(low, -1, t->dtype);
        high = step_away(high, 1, t->dtype);
    }
    if (!isfinite(low) || !isfinite(high))
        tt_raise(TT_RUNTIME_ERROR, "torch.histc: range of [%g, %g] is not finite", low, high);
    if (low > high)
        tt_raise(TT_RUNTIME_ERROR, "torch.histc: max must be larger than min");
    if (t->device == TT_CPU && !tt_is_floating(t->dtype)) {
        tt_linspace(tt_real(low), tt_real(high), 2, t->dtype, TT_CPU); /* The bins' edges may fail first. */
        tt_lacks_kernel("histogram_cpu", t->dtype);
    }

    if (are_few_at_hand(t, TT_FLOAT32) && spans_all && isnormal((float)high - (float)low))
        return count_few(t, bins, (float)low, (float)high);
    const DType dtype = t->dtype == TT_FLOAT32 ? TT_FLOAT32 : TT_FLOAT64;
    Tensor *x = tt_packed(flat_alias(t), dtype);
    Tensor *first = tt_element_for(x, tt_constant(low)), *last = tt_element_for(x, tt_constant(high));
    Tensor *is_inside = spans_all ? tt_whole(1) : tt_logical_and(tt_ge(x, first), tt_le(x, last));
    Tensor *places = tt_div(tt_mul(tt_sub(x, first), tt_whole(bins)), tt_sub(last, first));
    Tensor *chosen = tt_clamp(tt_packed(places, TT_INT64), tt_whole(0), tt_whole(bins - 1));
    return tt_packed(tally(chosen, bins, is_inside, TT_INT64), t->dtype);
}
