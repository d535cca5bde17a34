/* The three sums of a convolution: its result, and the gradients of its input and of its filters. */
#include "engine/cpu/convolve.h"
#include "engine/elementwise/gradient_terms.h"
#include "engine/iterator.h"
#include "engine/linalg/linalg.h"
#include "engine/nn/spatial.h"
#include "engine/reduce/lanes.h"

enum { INPUT, WEIGHT, BIAS };

/* (batch, group, channel and place in the window, position) */
static Tensor *window_columns(Tensor *batch, const Filtering *how)
{
    const Window *window = &how->window;
    Tensor *columns =
        tt_as_columns(tt_windows_of(window, tt_pad_for(window, batch, tt_integer(0))), window->rank);
    return tt_unflatten(columns, 1, TT_INTS(how->groups, columns->sizes[1] / how->groups));
}

static Tensor *by_group(Tensor *t, int dim, const Filtering *how)
{
    return tt_unflatten(t, dim, TT_INTS(how->groups, t->sizes[dim] / how->groups));
}

static Shape map_sizes(const Tensor *batch, const Tensor *weight, const Window *window)
{
    Shape sizes = {2, {batch->sizes[0], weight->sizes[0]}};
    for (int axis = 0; axis < window->rank; axis++)
        tt_append_size(&sizes, tt_window_count(window, axis, batch->sizes[2 + axis]));
    return sizes;
}

/* Works on any device and dtype, and records its steps. */
static Tensor *filter_by_product(Tensor *batch, Tensor *weight, Tensor *bias, const Filtering *how)
{
    const Shape sizes = map_sizes(batch, weight, &how->window);
    Tensor *product = tt_matmul(by_group(tt_flatten(weight, 1, -1), 0, how), window_columns(batch, how));
    product = tt_reshape(product, tt_ints(&sizes));
    for (int axis = 0; bias && axis < how->window.rank; axis++)
        bias = tt_unsqueeze(bias, -1);
    return bias ? tt_add(product, bias) : tt_clone(product);
}

/* Describes all but the maps, and charges for the work. False if the CPU's kernels are not for it. */
static bool prepare_job(ConvolutionJob *job, Tensor *batch, const Tensor *weight, const Filtering *how)
{
    const Window *window = &how->window;
    if (batch->device != TT_CPU || !tt_is_floating(batch->dtype))
        return false;
    *job = (ConvolutionJob){tt_compute_dtype(batch->dtype), batch->sizes[0], how->groups, weight->sizes[1],
                            weight->sizes[0] / how->groups};
    double products = (double)job->batch * (double)weight->numel;
    for (int i = 0; i < TT_CONVOLUTION_AXES; i++) {
        const int axis = i - (TT_CONVOLUTION_AXES - window->rank);
        job->axes[i] =
            axis < 0 ? (ConvolutionAxis){1, 1, 1, 1, 1}
                     : (ConvolutionAxis){
                           batch->sizes[2 + axis], tt_window_count(window, axis, batch->sizes[2 + axis]),
                           window->size[axis],     window->stride[axis],
                           window->dilation[axis], window->before[axis]};
        if (!tt_cpu_suits_convolution(&job->axes[i]))
            return false;
        products *= (double)job->axes[i].count;
    }
    /* With few filters or few results, a vector is partly empty. */
    tt_charge_elements((int64_t)fmin(products / fmin((double)job->outputs, 16), 0x1p62));
    job->images = tt_data(tt_packed(batch, job->dtype));
    return true;
}

static Tensor *filter_by_kernel(Tensor *batch, Tensor *weight, Tensor *bias, const Filtering *how)
{
    ConvolutionJob job;
    if (!prepare_job(&job, batch, weight, how))
        return NULL;
    const Shape sizes = map_sizes(batch, weight, &how->window);
    Tensor *maps = tt_allocate(tt_ints(&sizes), job.dtype, TT_CPU);
    job.maps = tt_data(maps);
    tt_check_status(TT_CPU, tt_cpu_convolve(&job, tt_data(tt_packed(weight, job.dtype)),
                                            bias ? tt_data(tt_packed(bias, job.dtype)) : NULL));
    return tt_packed(maps, batch->dtype);
}

/* (group, filter, channel and place in the window) */
static Tensor *weight_gradient(Tensor *grad, Tensor *batch, const Tensor *weight, const Filtering *how)
{
    enum { MOST_SLICES = 16, MOST_SUMS = 1 << 18 };
    ConvolutionJob job;
    if (tt_settings.grad_enabled || !prepare_job(&job, batch, weight, how)) {
        Tensor *each = tt_matmul(by_group(tt_flatten(grad, 2, -1), 1, how),
                                 tt_transpose(window_columns(batch, how), -1, -2));
        return tt_sum(each, TT_INTS(0), false, TT_NO_DTYPE);
    }
    const int64_t slices =
        weight->numel <= MOST_SUMS / MOST_SLICES && grad->numel > MOST_SUMS ? MOST_SLICES : 2;
    Tensor *sums = tt_zeros(TT_INTS(slices, job.groups, weight->numel / weight->sizes[0], job.outputs),
                            job.dtype, TT_CPU);
    job.maps = tt_data(tt_packed(grad, job.dtype));
    tt_check_status(TT_CPU, tt_cpu_correlate(&job, tt_data(sums), slices));
    return tt_contiguous(tt_transpose(tt_sum(sums, TT_INTS(0), false, TT_NO_DTYPE), 1, 2));
}

/* Appends zeros to a dimension. */
static Tensor *lengthened(Tensor *t, int dim, int64_t count)
{
    Shape widths = {2 * (t->ndim - dim)};
    widths.items[widths.count - 1] = count;
    return count ? tt_constant_pad(t, tt_ints(&widths), tt_integer(0)) : t;
}

/* Under a stride, the places of the input that leave the same remainder meet the same taps. So each remainder
 * becomes a channel, with a shorter filter that moves by single steps. */
static Tensor *dealt_by_remainder(Tensor *weight, int dim, int64_t stride, int64_t dilation)
{
    if (dilation > 1)
        weight = tt_flatten(lengthened(tt_unsqueeze(weight, dim + 1), dim + 1, dilation - 1), dim, dim + 1);
    weight = lengthened(weight, dim, (stride - weight->sizes[dim] % stride) % stride);
    weight = tt_unflatten(weight, dim, TT_INTS(weight->sizes[dim] / stride, stride));
    return tt_flatten(tt_movedim(weight, TT_INTS(dim + 1), TT_INTS(2)), 1, 2);
}

/* Undoes that on the results, in one copy. */
static Tensor *interleaved(Tensor *dealt, const Window *window, Ints sizes)
{
    const int rank = window->rank;
    Shape channels = {1, {-1}}, order = {2, {0, 1}}, merged = {2, {dealt->sizes[0], -1}};
    for (int axis = 0; axis < rank; axis++) {
        tt_append_size(&channels, window->stride[axis]);
        tt_append_size(&order, 2 + rank + axis);
        tt_append_size(&order, 2 + axis);
        tt_append_size(&merged, dealt->sizes[2 + axis] * window->stride[axis]);
    }
    Tensor *result =
        tt_reshape(tt_permute(tt_unflatten(dealt, 1, tt_ints(&channels)), tt_ints(&order)), tt_ints(&merged));
    for (int axis = 0; axis < rank; axis++)
        result = tt_narrow(result, 2 + axis, window->before[axis] % window->stride[axis], sizes.items[axis]);
    return result;
}

Tensor *tt_filter_back(Tensor *maps, Tensor *weight, const Filtering *how, Ints sizes)
{
    const Window *forth = &how->window;
    Window back = {forth->rank};
    Shape axes = {0};
    bool is_strided = false;
    for (int axis = 0; axis < forth->rank; axis++) {
        const int64_t stride = forth->stride[axis];
        if (stride > 1)
            weight = dealt_by_remainder(weight, 2 + axis, stride, forth->dilation[axis]);
        is_strided |= stride > 1;
        back.size[axis] = weight->sizes[2 + axis];
        back.stride[axis] = 1;
        back.dilation[axis] = stride > 1 ? 1 : forth->dilation[axis];
        back.before[axis] = tt_window_span(&back, axis) - 1 - forth->before[axis] / stride;
        back.after[axis] =
            (forth->before[axis] + sizes.items[axis] + stride - 1) / stride - maps->sizes[2 + axis];
        tt_append_size(&axes, 2 + axis);
    }
    Tensor *turned = tt_flatten(tt_transpose(by_group(tt_flip(weight, tt_ints(&axes)), 0, how), 1, 2), 0, 1);
    Tensor *result =
        tt_filter(maps, turned, NULL, &(Filtering){back, how->groups, how->channels_last && !is_strided});
    return is_strided ? tt_finish_images(interleaved(result, forth, sizes), how->channels_last,
                                         "ConvolutionBackward0")
                      : result;
}

static Tensor *filtering_gradient(Node *node, int input, Tensor *grad)
{
    tt_expect_saved_shapes(node);
    const Filtering *how = tt_state(node);
    Tensor *batch = tt_saved(node, INPUT), *weight = tt_saved(node, WEIGHT), *result;
    const Shape other_dims = tt_list_dims(~(1u << 1), grad->ndim);
    if (input == INPUT)
        result = tt_filter_back(grad, weight, how, (Ints){batch->sizes + 2, how->window.rank});
    else if (input == WEIGHT)
        result = tt_unsafe_view(weight_gradient(grad, batch, weight, how), tt_sizes(weight));
    else
        result = tt_sum(grad, tt_ints(&other_dims), false, TT_NO_DTYPE);
    return tt_rename_grad_fn(result, "ConvolutionBackwardBackward0");
}

Tensor *tt_filter(Tensor *batch, Tensor *weight, Tensor *bias, const Filtering *how)
{
    static const Derivative derivative = {"ConvolutionBackward0", filtering_gradient, WEIGHT + 1};
    if (batch->numel == 0 || weight->numel == 0) {
        Tensor *result = filter_by_product(batch, weight, bias, how);
        if (batch->sizes[1] == 0) /* From no channels PyTorch makes none, whatever the filters. */
            result = tt_clone(tt_slice(result, 1, 0, 0, 1));
        return tt_finish_images(result, how->channels_last, derivative.name);
    }
    const bool was_recording = tt_pause_recording();
    Tensor *result =
        filter_by_kernel(batch, weight, bias, how) ?: filter_by_product(batch, weight, bias, how);
    result = tt_finish_images(result, how->channels_last, derivative.name);
    *tt_version(result) = 0;
    tt_resume_recording(was_recording);

    Node *node = TT_RECORD(&derivative, result, sizeof *how, batch, weight, bias);
    if (node) {
        *(Filtering *)tt_state(node) = *how;
        tt_save(node, INPUT, batch);
        tt_save(node, WEIGHT, weight);
    }
    return result;
}
