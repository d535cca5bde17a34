/* Layer and batch normalisation, which differ in the dimensions that share a mean and a variance. */
#include <inttypes.h>

#include "engine/cpu/normalise_channels.h"
#include "engine/cpu/normalise_rows.h"
#include "engine/elementwise/gradient_terms.h"
#include "engine/iterator.h"
#include "engine/mismatches.h"
#include "engine/nn/nn.h"
#include "engine/reduce/lanes.h"
#include "engine/shapes/internal.h"

/* What a gradient is made from, and the node's slots. As in PyTorch, a write to a layer's bias or to a
 * running statistic is noticed, though no gradient reads one. */
enum { GRADIENT, INPUT, WEIGHT, BIAS, CENTRE, SCALE, STANDARD, RUNNING_MEAN, RUNNING_VARIANCE, SLOT_COUNT };

typedef struct {
    DimSet dims;
    double eps;
    bool is_per_channel;   /* Weights lie along dimension 1, and not along the last ones. */
    bool is_self_measured; /* The mean and the variance are the input's own. */
} Normalization;

/* (input - centre) * scale has mean 0 and variance 1. */
typedef struct {
    Tensor *centre, *scale, *variance;
} Spread;

/* float16 and bfloat16 are too coarse for the steps between. */
static Tensor *precise(Tensor *t)
{
    return tt_to(t, tt_compute_dtype(t->dtype), TT_NO_DEVICE);
}

static Spread spread_of(Tensor *centre, Tensor *variance, double eps)
{
    return (Spread){centre, tt_rsqrt(plus(precise(variance), eps)), variance};
}

static Spread measure(const Normalization *how, Tensor *input)
{
    const Shape dims = tt_list_dims(how->dims, input->ndim);
    if (input->numel == 0)
        return (Spread){input, input, input};
    const TensorPair moments = tt_var_mean(precise(input), tt_ints(&dims), 0, true);
    if (!how->is_per_channel || input->device != TT_CPU)
        return spread_of(moments.second, moments.first, how->eps);
    /* A channel's factor multiplies its mean too, so its last bit shows. PyTorch's comes from float64. */
    Tensor *scale = tt_rsqrt(plus(tt_to(moments.first, TT_FLOAT64, TT_NO_DEVICE), how->eps));
    return (Spread){moments.second, tt_to(scale, moments.first->dtype, TT_NO_DEVICE), moments.first};
}

/* Makes a weight or a statistic broadcast against the input. */
static Tensor *aligned(const Normalization *how, Tensor *t, const Tensor *input)
{
    if (!how->is_per_channel || (input->ndim == 2 && t->ndim == 1))
        return t;
    const Shape sizes = tt_reduced_sizes(tt_sizes(input), how->dims, true);
    return tt_reshape(t, tt_ints(&sizes));
}

static Tensor *standardised(Tensor *t, Tensor *centre, Tensor *scale)
{
    return tt_map(&(Map){MAP_scaled_difference, {t, centre, scale}});
}

/* The input's gradient, where the mean and the variance move with it. May overwrite `standard`. */
static Tensor *through_statistics(const Normalization *how, Tensor *pull, Tensor *standard, Tensor *scale)
{
    const Shape dims = tt_list_dims(how->dims, pull->ndim);
    Tensor *along = tt_div(tt_sum_of_products(pull, standard, how->dims),
                           tt_whole(tt_lane_length(tt_sizes(pull), how->dims)));
    Tensor *level = tt_mean(pull, tt_ints(&dims), true, TT_NO_DTYPE);
    const bool in_place = !tt_settings.grad_enabled && tt_is_contiguous(standard);
    Tensor *rest = tt_map(&(Map){MAP_residual, {standard, pull, along}, .in_place = in_place});
    return tt_map(&(Map){MAP_scaled_difference, {rest, level, scale}, .in_place = in_place});
}

static bool has_packed_pixels(const Tensor *t)
{
    return (t->ndim == 4 || t->ndim == 5) &&
           tt_is_contiguous(tt_movedim(tt_alias(t), TT_INTS(1), TT_INTS(-1)));
}

/* Images whose channels lie side by side keep that order. */
static Tensor *laid_out(const Normalization *how, Tensor *input)
{
    const bool channels_last =
        how->is_per_channel && (tt_has_channels_last(input) || has_packed_pixels(input));
    const Shape row_major = tt_contiguous_strides(tt_sizes(input));
    if (tt_is_contiguous(input))
        return tt_alias_strided(input, tt_sizes(input), tt_ints(&row_major), input->offset);
    Tensor *copy = tt_allocate_images(tt_sizes(input), channels_last, input->dtype, input->device);
    tt_raw_copy(copy, input);
    return copy;
}

typedef struct {
    Normalization how;
    int input; /* The one whose gradient is wanted: 0, 1 for the weight, or 2 for the bias. */
    Shape sizes;
    DType dtype;
} Wanted;

static Tensor *one_gradient(Tensor *const *operands, const void *parameters)
{
    const Wanted *wanted = parameters;
    const Normalization *how = &wanted->how;
    Tensor *grad = precise(operands[GRADIENT]), *x = operands[INPUT], *weight = operands[WEIGHT];
    /* To differentiate again, the statistics need a history too. */
    const Spread spread = how->is_self_measured && tt_is_tracked(x)
                              ? measure(how, x)
                              : (Spread){operands[CENTRE], operands[SCALE]};
    Tensor *standard = operands[STANDARD] ?: standardised(x, spread.centre, spread.scale), *result;
    if (wanted->input == 0) {
        Tensor *pull = weight ? tt_mul(grad, aligned(how, weight, x)) : grad;
        result = how->is_self_measured ? through_statistics(how, pull, standard, spread.scale)
                                       : tt_mul(pull, spread.scale);
        result = tt_is_tracked(result) ? result : laid_out(how, result);
    } else {
        const Shape dims = tt_list_dims(how->is_per_channel ? how->dims : ~how->dims, x->ndim);
        const PoolMark mark = tt_pool_mark(); /* The next gradient can then reuse the memory of `each`. */
        Tensor *each = wanted->input == 1 ? tt_mul(grad, standard) : grad;
        result = dims.count ? tt_sum(each, tt_ints(&dims), false, TT_NO_DTYPE) : tt_clone_contiguous(each);
        result = tt_pool_release_except(mark, tt_unsafe_view(result, tt_ints(&wanted->sizes)));
    }
    return tt_to(result, wanted->dtype, TT_NO_DEVICE);
}

/* The CPU has one kernel each way for a layer's rows. Few elements are measured more finely, in float64. */
static bool goes_by_rows(const Normalization *how, const Tensor *input)
{
    enum { FEW = 128 };
    return !how->is_per_channel && input->device == TT_CPU && input->numel > FEW &&
           tt_cpu_suits_rows(tt_lane_length(tt_sizes(input), how->dims));
}

/* The elements of a weight or a bias, which may be NULL. */
static const void *row_or(Tensor *t, int filler, const RowsJob *job)
{
    return tt_data(t ? tt_packed(t, job->dtype)
                     : tt_full(TT_INTS(job->length), tt_integer(filler), job->dtype, TT_CPU));
}

static RowsJob rows_job(RowsKind kind, const Normalization *how, Tensor *input, Tensor *weight, Spread spread,
                        Tensor *output)
{
    const int64_t length = tt_lane_length(tt_sizes(input), how->dims);
    RowsJob job = {kind,
                   spread.scale->dtype,
                   input->numel / length,
                   length,
                   tt_data(tt_packed(input, output->dtype)),
                   .output = tt_data(output),
                   .centres = tt_data(spread.centre),
                   .scales = tt_data(spread.scale),
                   .eps = how->eps,
                   .half_dtype = output->dtype == spread.scale->dtype ? TT_NO_DTYPE : output->dtype};
    job.weight = row_or(weight, 1, &job);
    tt_charge_elements(input->numel);
    return job;
}

static void gradients_by_rows(Node *node, Tensor *const *operands, Tensor **gradients)
{
    Tensor *x = operands[INPUT], *of_input = tt_allocate(tt_sizes(x), operands[SCALE]->dtype, TT_CPU),
           *sums = NULL;
    RowsJob job = rows_job(ROWS_THROUGH_STANDARDISE, tt_state(node), x, operands[WEIGHT],
                           (Spread){operands[CENTRE], operands[SCALE]}, of_input);
    job.gradient = tt_data(tt_packed(operands[GRADIENT], job.dtype));
    if (tt_needs_gradient(node, 1) || tt_needs_gradient(node, 2)) {
        sums = tt_zeros(TT_INTS(tt_cpu_row_slices(&job), 2, job.length), job.dtype, TT_CPU);
        job.sums = tt_data(sums);
    }
    tt_cpu_normalise_rows(&job);
    gradients[0] = tt_needs_gradient(node, 0) ? of_input : NULL;
    for (int input = 1; input <= 2; input++)
        if (tt_needs_gradient(node, input))
            gradients[input] =
                tt_unsafe_view(tt_sum(tt_select(sums, 1, input - 1), TT_INTS(0), false, TT_NO_DTYPE),
                               tt_input_sizes(node, input));
}

static ChannelsJob channels_of(const Tensor *x)
{
    return (ChannelsJob){x->sizes[0], x->sizes[1], x->numel / x->sizes[0] / x->sizes[1]};
}

static bool goes_by_channels(const Normalization *how, const Tensor *x)
{
    enum { FEW = 2048, SHORTEST_RUN = 16 };
    if (!how->is_per_channel || !how->is_self_measured || x->device != TT_CPU || x->dtype != TT_FLOAT32 ||
        x->numel <= FEW || !tt_is_contiguous(x))
        return false;
    const ChannelsJob job = channels_of(x);
    return tt_cpu_channel_run(&job) >= SHORTEST_RUN;
}

static const float *floats_of(Tensor *t)
{
    return (const float *)tt_data(tt_packed(t, TT_FLOAT32));
}

static void gradients_by_channels(Node *node, Tensor *const *operands, Tensor **gradients)
{
    Tensor *x = operands[INPUT], *weight = operands[WEIGHT], *scale = tt_flatten(operands[SCALE], 0, -1);
    ChannelsJob job = channels_of(x);
    Tensor *slices = tt_zeros(TT_INTS(tt_cpu_channel_slices(&job), 2, job.channels), TT_FLOAT64, TT_CPU);
    job.x = floats_of(x);
    job.gradient = floats_of(operands[GRADIENT]);
    job.centres = floats_of(operands[CENTRE]);
    job.sums = (double *)tt_data(slices);
    tt_charge_elements(x->numel);
    tt_cpu_sum_channels(&job);

    Tensor *sums = tt_sum(slices, TT_INTS(0), false, TT_NO_DTYPE);
    Tensor *of_bias = tt_select(sums, 0, 0), *of_weight = tt_mul(tt_select(sums, 0, 1), scale);
    for (int input = 1; input <= 2; input++)
        if (tt_needs_gradient(node, input))
            gradients[input] = tt_unsafe_view(tt_packed(input == 1 ? of_weight : of_bias, TT_FLOAT32),
                                              tt_input_sizes(node, input));
    if (!tt_needs_gradient(node, 0))
        return;

    Tensor *count = tt_whole(job.samples * job.pixels);
    gradients[0] = tt_allocate(tt_sizes(x), TT_FLOAT32, TT_CPU);
    job.levels = floats_of(tt_div(of_bias, count));
    job.slopes = floats_of(tt_div(tt_mul(of_weight, scale), count));
    job.factors = floats_of(weight ? tt_mul(scale, tt_flatten(weight, 0, -1)) : scale);
    job.output = (float *)tt_data(gradients[0]);
    tt_charge_elements(x->numel);
    tt_cpu_write_channel_gradients(&job);
}

static Tensor **normalization_gradients(Node *node)
{
    static const Composite of_layers = {"NativeLayerNormBackwardBackward0", one_gradient, CENTRE,
                                        STANDARD + 1},
                           of_batches = {"NativeBatchNormBackwardBackward0", one_gradient, CENTRE,
                                         STANDARD + 1};
    const Normalization *how = tt_state(node);
    Tensor **gradients = tt_scratch_zeroed(3, sizeof(Tensor *));
    Tensor *operands[SLOT_COUNT] = {tt_output_gradient(node, 0)};
    for (int slot = INPUT; slot < SLOT_COUNT; slot++)
        operands[slot] = tt_saved(node, slot);
    if (operands[GRADIENT] && !tt_settings.grad_enabled &&
        (goes_by_rows(how, operands[INPUT]) || goes_by_channels(how, operands[INPUT]))) {
        tt_expect_saved_shapes(node);
        (how->is_per_channel ? gradients_by_channels : gradients_by_rows)(node, operands, gradients);
        return gradients;
    }
    operands[STANDARD] =
        tt_settings.grad_enabled ? NULL : standardised(operands[INPUT], operands[CENTRE], operands[SCALE]);
    for (int input = 2; input >= 0 && operands[GRADIENT]; input--) {
        if (!tt_needs_gradient(node, input))
            continue;
        const Wanted wanted = {*how, input, tt_shape(tt_input_sizes(node, input)),
                               tt_input_dtype(node, input)};
        gradients[input] =
            tt_compose(how->is_per_channel ? &of_batches : &of_layers, operands, &wanted, sizeof wanted);
    }
    return gradients;
}

/* Measures the spread too. */
static Tensor *layer_by_rows(const Normalization *how, Spread *spread, Tensor *input, Tensor *weight,
                             Tensor *bias)
{
    const Shape reduced = tt_reduced_sizes(tt_sizes(input), how->dims, true);
    const DType dtype = tt_compute_dtype(input->dtype);
    Tensor *result = tt_allocate(tt_sizes(input), input->dtype, TT_CPU);
    *spread = (Spread){tt_allocate(tt_ints(&reduced), dtype, TT_CPU),
                       tt_allocate(tt_ints(&reduced), dtype, TT_CPU)};
    RowsJob job = rows_job(ROWS_STANDARDISE, how, input, weight, *spread, result);
    job.bias = row_or(bias, 0, &job);
    job.groups = weight && weight->numel > job.length ? weight->numel / job.length : 0;
    tt_cpu_normalise_rows(&job);
    return result;
}

Tensor *tt_normalize_groups(Tensor *groups, Tensor *weight, Tensor *bias, double eps)
{
    enum { FEWEST_SAMPLES = 8, MOST_WEIGHTS = 1 << 16 };
    const Normalization how = {1 << 2, eps};
    if (!goes_by_rows(&how, groups) || groups->dtype < TT_FLOAT32 || groups->sizes[0] < FEWEST_SAMPLES ||
        weight->numel > MOST_WEIGHTS || weight->device != TT_CPU || bias->device != TT_CPU ||
        tt_is_tracked(groups) || tt_is_tracked(weight) || tt_is_tracked(bias))
        return NULL;
    return layer_by_rows(&how, &(Spread){0}, groups, weight, bias);
}

static Tensor *by_steps(const Normalization *how, Spread *spread, Tensor *input, Tensor *weight, Tensor *bias)
{
    if (!how->is_per_channel)
        *spread = measure(how, tt_alias(input));
    Tensor *result = standardised(precise(laid_out(how, input)), spread->centre, spread->scale);
    weight = weight ? aligned(how, weight, input) : NULL;
    bias = bias ? aligned(how, bias, input) : NULL;
    if (weight && bias)
        return tt_map(&(Map){MAP_residual, {result, bias, tt_neg(weight)}, .in_place = true});
    return weight || bias
               ? tt_map(&(Map){weight ? MAP_mul : MAP_add, {result, weight ?: bias}, .in_place = true})
               : result;
}

/* As in PyTorch, each channel of a packed input gets one factor and one term. */
static Tensor *batch_by_channel(const Normalization *how, Spread *spread, Tensor *input, Tensor *weight,
                                Tensor *bias)
{
    Tensor *factor = weight ? tt_mul(spread->scale, aligned(how, weight, input)) : spread->scale;
    Tensor *term = tt_map(
        &(Map){MAP_residual, {spread->centre, bias ? aligned(how, bias, input) : tt_whole(0), factor}});
    return tt_map(&(Map){MAP_residual, {precise(laid_out(how, input)), term, tt_neg(factor)}});
}

/* A layer's spread is measured here, and a batch's is given. */
static Tensor *normalize(const Derivative *derivative, const Normalization *how, Spread *spread,
                         Tensor *input, Tensor *weight, Tensor *bias, RunningStatistics running)
{
    const bool was_recording = tt_pause_recording();
    const bool is_packed = tt_is_contiguous(input) || has_packed_pixels(input);
    Tensor *result = (how->is_per_channel && is_packed ? batch_by_channel
                      : goes_by_rows(how, input)       ? layer_by_rows
                                                       : by_steps)(how, spread, input, weight, bias);
    result = tt_to(result, input->dtype, TT_NO_DEVICE);
    *tt_version(result) = 0;
    tt_resume_recording(was_recording);

    Node *node = TT_RECORD(derivative, result, sizeof *how, input, weight, bias);
    if (node) {
        *(Normalization *)tt_state(node) = *how;
        Tensor *const saved[SLOT_COUNT] = {[INPUT] = input, weight,        how->is_per_channel ? NULL : bias,
                                           spread->centre,  spread->scale, [RUNNING_MEAN] = running.mean,
                                           running.variance};
        for (int slot = 0; slot < SLOT_COUNT; slot++)
            tt_save(node, slot, saved[slot]);
    }
    return result;
}

/* The weights and statistics, of which any may be NULL, have the input's dtype. Beside a float16 or bfloat16
 * input they may all be float32 instead. The first one decides. */
static DType dtype_of_companions(const Tensor *input, Tensor *const *companions, int count)
{
    const Tensor *first = NULL;
    for (int i = 0; i < count; i++) {
        const Tensor *t = companions[i];
        first = first ? first : t;
        if (t && first->dtype != input->dtype && t->dtype != TT_FLOAT32 && input->device == TT_CPU)
            tt_raise(TT_RUNTIME_ERROR, "mixed dtype (CPU): expect parameter to have scalar type of Float");
    }
    const bool is_mixed = first && first->dtype != input->dtype;
    const bool may_mix = input->dtype == TT_FLOAT16 || input->dtype == TT_BFLOAT16;
    if (is_mixed && !may_mix && input->device == TT_CPU)
        tt_raise(TT_RUNTIME_ERROR, "mixed dtype (CPU): all inputs must share same datatype.");
    return is_mixed && may_mix ? TT_FLOAT32 : input->dtype;
}

static void expect_companions(const Tensor *input, Tensor *const *companions, int count)
{
    const DType wanted = dtype_of_companions(input, companions, count);
    for (int i = 0; i < count && tt_is_floating(input->dtype); i++)
        if (companions[i])
            tt_expect_scalar_type(wanted, companions[i]->dtype);
}

Tensor *tt_layer_norm(Tensor *input, Ints sizes, Tensor *weight, Tensor *bias, double eps)
{
    static const Derivative derivative = {"NativeLayerNormBackward0", NULL, SLOT_COUNT,
                                          normalization_gradients};
    dtype_of_companions(input, (Tensor *[]){weight, bias}, 2); /* Its refusals come before those of shapes. */
    if (sizes.count == 0)
        tt_raise(TT_RUNTIME_ERROR,
                 "Expected normalized_shape to be at least 1-dimensional, i.e., containing at "
                 "least one element, but got normalized_shape = []");
    for (int i = 0; i < 2; i++) {
        const Tensor *t = i ? bias : weight;
        const char *name = i ? "bias" : "weight";
        if (t && !tt_same_ints(tt_sizes(t), sizes))
            tt_raise(TT_RUNTIME_ERROR,
                     "Expected %1$s to be of same shape as normalized_shape, but got %1$s of shape %2$s and "
                     "normalized_shape = %3$s",
                     name, tt_ints_text(tt_sizes(t)), tt_ints_text(sizes));
        if (t)
            tt_expect_same_device(input, t, name, "_native_layer_norm");
    }
    const int first = input->ndim - sizes.count;
    if (first < 0 || !tt_same_ints((Ints){input->sizes + first, sizes.count}, sizes))
        tt_raise(TT_RUNTIME_ERROR,
                 "Given normalized_shape=%s, expected input with shape [*, %s, but got input of size%s",
                 tt_ints_text(sizes), tt_ints_text(sizes) + 1, tt_ints_text(tt_sizes(input)));
    if (!tt_is_floating(input->dtype))
        tt_lacks_kernel("LayerNormKernelImpl", input->dtype);
    expect_companions(input, (Tensor *[]){weight, bias}, 2);
    const Normalization how = {EVERY_DIM << first, eps, .is_self_measured = true};
    return normalize(&derivative, &how, &(Spread){0}, input, weight, bias, (RunningStatistics){0});
}

static void check_batch_norm(const Tensor *input, RunningStatistics running, Tensor *weight, Tensor *bias,
                             bool training)
{
    static const char *const names[] = {"running_mean", "running_var", "weight", "bias"};
    const int64_t channels = input->ndim > 1 ? input->sizes[1] : 0;
    for (int i = 0; i < 4; i++) {
        const Tensor *t = (Tensor *[]){running.mean, running.variance, weight, bias}[i];
        if (!t && i < 2 && !training)
            tt_raise(TT_RUNTIME_ERROR, "%s must be defined in evaluation mode", names[i]);
        if (t && t->numel != channels)
            tt_raise(TT_RUNTIME_ERROR, "%s should contain %" PRId64 " elements not %" PRId64, names[i],
                     channels, t->numel);
        if (t)
            tt_expect_same_device(input, t, names[i], "_native_batch_norm");
    }
    tt_size(input, 1);
    tt_expect_constant(running.mean, "native_batch_norm", names[0]);
    tt_expect_constant(running.variance, "native_batch_norm", names[1]);
    if (!running.mean != !running.variance)
        tt_raise(TT_VALUE_ERROR, "running_mean and running_var must either both be None or neither be None");
    if (!tt_is_floating(input->dtype))
        tt_lacks_kernel("batch_norm", input->dtype);
    expect_companions(input, (Tensor *[]){weight, bias, running.mean, running.variance}, 4);
}

/* Like PyTorch's, this write is not counted. */
static void follow(Tensor *running, Tensor *latest, double momentum, double correction)
{
    tt_raw_copy(running, tt_map(&(Map){MAP_decayed_sum,
                                       {running, tt_reshape(latest, tt_sizes(running))},
                                       {tt_real(1 - momentum), tt_real(momentum * correction)}}));
}

/* With nothing to measure, PyTorch only keeps the weights in the graph. */
static Tensor *normalize_nothing(Tensor *input, Tensor *weight, Tensor *bias)
{
    Tensor *result = tt_clone(input);
    result = weight ? tt_mul(result, tt_select(weight, 0, 0)) : result;
    return bias ? tt_add(result, tt_select(bias, 0, 0)) : result;
}

Tensor *tt_batch_norm(Tensor *input, RunningStatistics running, Tensor *weight, Tensor *bias, bool training,
                      double eps)
{
    static const Derivative derivative = {"NativeBatchNormBackward0", NULL, SLOT_COUNT,
                                          normalization_gradients};
    if (input->numel == 0)
        return normalize_nothing(input, weight, bias);
    check_batch_norm(input, running, weight, bias, training);
    const Normalization how = {EVERY_DIM & ~(1u << 1), eps, .is_per_channel = true,
                               .is_self_measured = training};
    Spread spread = training ? measure(&how, tt_alias(input))
                             : spread_of(aligned(&how, tt_clone(running.mean), input),
                                         aligned(&how, running.variance, input), eps);
    if (training && running.mean) {
        const double count = (double)input->numel / (double)input->sizes[1];
        follow(running.mean, spread.centre, running.momentum, 1);
        follow(running.variance, spread.variance, running.momentum, count / (count - 1));
    }
    return normalize(&derivative, &how, &spread, input, weight, bias, running);
}
