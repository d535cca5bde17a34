#include "engine/nn/direct_pooling.h"

#include "engine/cpu/convert.h"
#include "engine/cpu/pooling.h"
#include "engine/elementwise/gradient_terms.h"
#include "engine/iterator.h"
#include "engine/reduce/lanes.h"
#include "runtime/budget.h"

static Reach reach_of(const Pooling *pooling, int axis, int64_t size, int64_t place)
{
    if (pooling->is_adaptive) {
        const int64_t count = pooling->counts[axis], first = place * size / count;
        const int64_t covered = ((place + 1) * size + count - 1) / count - first;
        return (Reach){first, covered, covered};
    }
    const Window *window = &pooling->window;
    const int64_t start = place * window->stride[axis] - window->before[axis], step = window->dilation[axis];
    const int64_t skipped = start < 0 ? (step - 1 - start) / step : 0;
    const int64_t count = tt_least(window->size[axis], (size - start + step - 1) / step) - skipped;
    const int64_t padded = tt_least(window->size[axis], size + window->after[axis] - start);
    const int64_t given = axis == 0 ? pooling->divisor : 1;
    return (Reach){start + skipped * step, count,
                   pooling->divisor          ? given
                   : pooling->counts_padding ? padded
                                             : count};
}

/* Finds the run of like windows around the middle of a row. */
static void find_like_windows(PoolingJob *job)
{
    const PoolingAxis *axis = &job->axes[TT_POOLING_AXES - 1];
    const int64_t middle = (axis->count - 1) / 2;
    const Reach *model = &axis->reaches[middle];
    job->stride = axis->count > 1 ? model[1].first - model->first : 1;
    job->begin = 0;
    job->end = job->stride > 0 ? axis->count : 0;
    for (int64_t i = 0; i < job->end; i++) {
        const Reach *reach = &axis->reaches[i];
        if (reach->first != model->first + (i - middle) * job->stride || reach->count != model->count ||
            reach->divisor != model->divisor)
            *(i < middle ? &job->begin : &job->end) = i + (i < middle);
    }
}

/* Describes all but the action and the tensors, and charges for the work. False if a window is all padding.
 */
static bool prepare_job(PoolingJob *job, const Pooling *pooling, Ints sizes, bool channels_last)
{
    static const Reach single = {0, 1, 1};
    const int rank = pooling->window.rank, others = sizes.count - rank;
    const int64_t planes = tt_lane_length(sizes, (1u << others) - 1);
    job->inner = channels_last ? sizes.items[1] : 1;
    job->outer = planes / job->inner;
    double visits = (double)planes;
    for (int i = 0, axis = rank - TT_POOLING_AXES; i < TT_POOLING_AXES; i++, axis++) {
        job->axes[i] = (PoolingAxis){1, 1, 1, &single};
        if (axis < 0)
            continue;
        const int64_t size = sizes.items[others + axis], count = pooling->counts[axis];
        tt_charge(count);
        Reach *reaches = tt_scratch((size_t)count, sizeof *reaches);
        double covered = 0;
        for (int64_t place = 0; place < count; covered += (double)reaches[place++].count)
            if ((reaches[place] = reach_of(pooling, axis, size, place)).count <= 0)
                return false;
        job->axes[i] = (PoolingAxis){size, count, pooling->window.dilation[axis] ?: 1, reaches};
        visits *= covered;
    }
    find_like_windows(job);
    tt_charge_elements((int64_t)fmin(2 * visits, 0x1p62));
    return true;
}

/* As the kernel takes it. Records nothing. */
static Tensor *in_memory_order(Tensor *t, bool channels_last)
{
    return tt_packed(channels_last ? tt_movedim(tt_alias(t), TT_INTS(1), TT_INTS(-1)) : t,
                     tt_compute_dtype(t->dtype));
}

static Tensor *zeroed_images(Ints sizes, bool channels_last, DType dtype)
{
    return tt_zero_out(tt_allocate_images(sizes, channels_last, dtype, TT_CPU));
}

static Picked pool(Tensor *input, const Pooling *pooling, bool insists);

static Tensor *pooled_shares(Node *node, int input, Tensor *grad)
{
    return pool(grad, tt_state(node), true).values;
}

/* Adds the shares of its windows' gradients up for each element. */
static Tensor *shares_of(Tensor *grad, const Pooling *pooling, Ints sizes, bool channels_last)
{
    static const Derivative derivative = {"AvgPool2DBackwardBackward0", pooled_shares};
    PoolingJob job = {tt_compute_dtype(grad->dtype), POOL_SHARES};
    prepare_job(&job, pooling, sizes, channels_last);
    Tensor *shares = zeroed_images(sizes, channels_last, job.dtype);
    job.images = tt_data(shares);
    job.results = tt_data(in_memory_order(grad, channels_last));
    tt_cpu_pool(&job);
    shares = tt_to(shares, grad->dtype, TT_NO_DEVICE);
    Node *node = TT_RECORD(&derivative, shares, sizeof *pooling, grad);
    if (node)
        *(Pooling *)tt_state(node) = *pooling;
    return shares;
}

enum { INPUT, INDICES, SLOT_COUNT };

static Tensor *pooling_gradient(Node *node, int input, Tensor *grad)
{
    tt_expect_saved_shapes(node);
    const Pooling *pooling = tt_state(node);
    const int rank = pooling->window.rank;
    Tensor *images = tt_saved(node, INPUT);
    const Ints sizes = tt_sizes(images);
    const bool channels_last = tt_are_channels_last(images, rank);
    if (!pooling->takes_maximum)
        return shares_of(grad, pooling, sizes, channels_last);
    Tensor *sums = tt_alias(tt_flatten(zeroed_images(sizes, channels_last, grad->dtype), -rank, -1));
    tt_scatter_add_into(sums, -1, tt_flatten(tt_saved(node, INDICES), -rank, -1),
                        tt_flatten(grad, -rank, -1));
    return tt_view(sums, sizes);
}

/* A reduction's vectors run along a window, which is better for a few long ones. */
static bool suits_kernel(const PoolingJob *job)
{
    enum { FEW_LANES = 8, LONG_WINDOW = 32 };
    return tt_cpu_pooling_lanes(job) >= FEW_LANES ||
           job->axes[TT_POOLING_AXES - 1].reaches->count < LONG_WINDOW;
}

static Picked pool(Tensor *input, const Pooling *pooling, bool insists)
{
    static const Derivative derivative = {"AvgPool2DBackward0", pooling_gradient,
                                          SLOT_COUNT}; /* Callers rename it. */
    const int rank = pooling->window.rank;
    const bool channels_last = tt_are_channels_last(input, rank);
    const bool wants_places = pooling->takes_maximum && (pooling->wants_indices || tt_is_tracked(input));
    PoolingJob job = {tt_compute_dtype(input->dtype), wants_places             ? POOL_MAXIMA_AND_PLACES
                                                      : pooling->takes_maximum ? POOL_MAXIMA
                                                                               : POOL_MEANS};
    if (!prepare_job(&job, pooling, tt_sizes(input), channels_last) || !(insists || suits_kernel(&job)))
        return (Picked){0};
    Shape sizes = tt_shape(tt_sizes(input));
    memcpy(sizes.items + sizes.count - rank, pooling->counts, (size_t)rank * sizeof(int64_t));
    Picked pooled = {tt_allocate_images(tt_ints(&sizes), channels_last, job.dtype, TT_CPU),
                     wants_places ? tt_allocate_images(tt_ints(&sizes), channels_last, TT_INT64, TT_CPU)
                                  : NULL};
    job.images = tt_data(in_memory_order(input, channels_last));
    job.results = tt_data(pooled.values);
    job.places = wants_places ? (int64_t *)tt_data(pooled.indices) : NULL;
    tt_cpu_pool(&job);
    pooled.values = tt_to(pooled.values, input->dtype, TT_NO_DEVICE);
    Node *node = TT_RECORD(&derivative, pooled.values, sizeof *pooling, input);
    if (node) {
        *(Pooling *)tt_state(node) = *pooling;
        tt_save(node, INPUT, input);
        tt_save(node, INDICES, pooled.indices);
    }
    return (Picked){pooled.values, pooling->wants_indices ? pooled.indices : NULL};
}

Picked tt_pool_directly(Tensor *input, const Pooling *pooling)
{
    if (input->device != TT_CPU || !tt_is_floating(input->dtype) || input->numel == 0 ||
        input->numel > INT32_MAX)
        return (Picked){0};
    return pool(input, pooling, false);
}
