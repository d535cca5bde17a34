/* Losses over the scores of classes, which lie along dimension 1, or along the only one. */
#include <inttypes.h>
#include <math.h>

#include "engine/elementwise/gradient_terms.h"
#include "engine/mismatches.h"
#include "engine/nn/nn.h"
#include "engine/reduce/lanes.h"
#include "engine/shapes/internal.h"

static int class_dim(const Tensor *scores)
{
    return scores->ndim == 1 ? 0 : 1;
}

/* The targets, ready to look scores up with. */
typedef struct {
    Tensor *classes; /* 0 in place of an ignored one. */
    Tensor *ignored; /* NULL if none is. */
    Tensor *weights; /* Of each target; NULL without class weights. */
} Labels;

static Tensor *unless_ignored(Tensor *t, Tensor *ignored)
{
    return ignored ? tt_masked_fill(t, ignored, tt_whole(0)) : t;
}

static bool are_at_hand(const Tensor *classes)
{
    enum { FEW_LABELS = 256 };
    return classes->device == TT_CPU && classes->numel <= FEW_LABELS && tt_is_contiguous(classes);
}

/* Whether the labels are few, at hand, and all classes that count: the usual case, which needs no kernel. */
static bool are_plain_labels(const Tensor *classes, int64_t count, int64_t ignored)
{
    if (!are_at_hand(classes))
        return false;
    const int64_t *labels = (const int64_t *)tt_data(classes);
    for (int64_t i = 0; i < classes->numel; i++)
        if (labels[i] < 0 || labels[i] >= count || labels[i] == ignored)
            return false;
    return true;
}

static Labels read_labels(const Loss *loss)
{
    Labels labels = {tt_to(loss->target, TT_INT64, TT_NO_DEVICE)};
    if (loss->input->ndim == 1)
        labels.classes = tt_reshape(labels.classes, TT_EMPTY_INTS);
    const int64_t count = loss->input->sizes[class_dim(loss->input)];
    if (labels.classes->numel > 0 && !are_plain_labels(labels.classes, count, loss->ignored_class)) {
        const int64_t lowest = tt_item(tt_min(labels.classes)).integer,
                      highest = tt_item(tt_max(labels.classes)).integer;
        if (lowest <= loss->ignored_class && loss->ignored_class <= highest) {
            labels.ignored = tt_eq(labels.classes, tt_whole(loss->ignored_class));
            labels.classes = unless_ignored(labels.classes, labels.ignored);
        }
        if (lowest < 0 || highest >= count) {
            Tensor *is_stray =
                tt_logical_or(tt_lt(labels.classes, tt_whole(0)), tt_ge(labels.classes, tt_whole(count)));
            Tensor *strays = tt_masked_select(labels.classes, is_stray);
            if (strays->numel > 0)
                tt_raise(TT_INDEX_ERROR, "Target %" PRId64 " is out of bounds.",
                         tt_item(tt_select(strays, 0, 0)).integer);
        }
    }
    if (loss->weight)
        labels.weights = unless_ignored(tt_take(loss->weight, labels.classes), labels.ignored);
    return labels;
}

/* What a mean is divided by. */
static Tensor *total_weight(const Labels *labels)
{
    if (labels->weights)
        return summed(labels->weights);
    return labels->ignored ? summed(tt_logical_not(labels->ignored)) : tt_whole(labels->classes->numel);
}

/* The first is not saved. The next three are, only so that a write to one is noticed, as it is in PyTorch. */
enum { GRADIENT, INPUT, TARGET, CLASS_WEIGHTS, CLASSES, IGNORED, WEIGHTS, DIVISOR, SLOT_COUNT };

static Tensor *through_nll(Tensor *const *saved, const void *unused)
{
    Tensor *each = tt_neg(saved[DIVISOR] ? tt_div(saved[GRADIENT], saved[DIVISOR]) : saved[GRADIENT]);
    each = saved[WEIGHTS] ? tt_mul(each, saved[WEIGHTS]) : tt_expand(each, tt_sizes(saved[CLASSES]));
    const int dim = class_dim(saved[INPUT]);
    /* Differentiated again, it gives the input zeros rather than None. */
    Tensor *zeros = tt_is_tracked(saved[INPUT]) ? tt_filled_like(saved[INPUT], tt_whole(0))
                                                : contiguous_zeros(saved[INPUT]);
    return tt_scatter_into(zeros, dim, tt_unsqueeze(saved[CLASSES], dim),
                           tt_unsqueeze(unless_ignored(each, saved[IGNORED]), dim));
}

static Tensor *nll_gradient(Node *node, int input, Tensor *grad)
{
    static const Composite plain = {"NllLossBackwardBackward0", through_nll, 2, SLOT_COUNT},
                           spatial = {"NllLoss2DBackwardBackward0", through_nll, 2, SLOT_COUNT};
    Tensor *saved[SLOT_COUNT] = {grad};
    for (int slot = INPUT; slot < SLOT_COUNT; slot++)
        saved[slot] = tt_saved(node, slot);
    if (saved[INPUT]->ndim == 1 && saved[TARGET]->ndim == 1 && saved[INPUT]->numel != 1) /* Only now. */
        tt_raise(TT_RUNTIME_ERROR, "size mismatch (got input: %s, target: [1])",
                 tt_ints_text(tt_sizes(saved[INPUT])));
    return tt_compose(saved[INPUT]->ndim > 2 ? &spatial : &plain, saved, "", 0);
}

/* Of each label's class. A few rows of float32 that are at hand need no kernel. */
static Tensor *negated_scores(Tensor *scores, Tensor *classes)
{
    const int dim = class_dim(scores);
    if (scores->ndim != 2 || scores->dtype != TT_FLOAT32 || scores->numel == 0 || !are_at_hand(classes))
        return tt_neg(tt_squeeze(tt_gather(scores, dim, tt_unsqueeze(classes, dim)), dim));
    Tensor *result = tt_allocate(tt_sizes(classes), TT_FLOAT32, TT_CPU);
    const int64_t *labels = (const int64_t *)tt_data(classes);
    const float *rows = (const float *)tt_data(scores);
    for (int64_t i = 0; i < classes->numel; i++)
        ((float *)tt_data(result))[i] = -rows[i * scores->strides[0] + labels[i] * scores->strides[1]];
    return result;
}

static Tensor *picked_losses(const Loss *loss)
{
    static const Derivative plain = {"NllLossBackward0", nll_gradient, SLOT_COUNT},
                            spatial = {"NllLoss2DBackward0", nll_gradient, SLOT_COUNT};
    const bool was_recording = tt_pause_recording();
    const Labels labels = read_labels(loss);
    Tensor *result = negated_scores(loss->input, labels.classes);
    result = unless_ignored(labels.weights ? tt_mul(result, labels.weights) : result, labels.ignored);
    Tensor *divisor = loss->reduction == TT_MEAN_LOSS ? total_weight(&labels) : NULL;
    if (loss->reduction != TT_EACH_LOSS)
        result = divisor ? tt_div(summed(result), divisor) : summed(result);
    tt_resume_recording(was_recording);

    Node *node = TT_RECORD(loss->input->ndim > 2 ? &spatial : &plain, result, 0, loss->input);
    Tensor *const saved[SLOT_COUNT] = {NULL,           loss->input,    loss->target,   loss->weight,
                                       labels.classes, labels.ignored, labels.weights, divisor};
    for (int slot = 0; node && slot < SLOT_COUNT; slot++)
        tt_save(node, slot, saved[slot]);
    return result;
}

static void expect_spatial_target(const Tensor *scores, const Tensor *target)
{
    const Shape wanted = tt_reduced_sizes(tt_sizes(scores), 1u << 1, false);
    if (tt_same_ints(tt_ints(&wanted), tt_sizes(target)))
        return;
    if (scores->ndim != 4)
        tt_raise(TT_RUNTIME_ERROR, "Expected target size %s, got %s", tt_ints_text(tt_ints(&wanted)),
                 tt_ints_text(tt_sizes(target)));
    tt_raise(TT_RUNTIME_ERROR, "size mismatch (got input: %s , target: %s", tt_ints_text(tt_sizes(scores)),
             tt_ints_text(tt_sizes(target)));
}

static void expect_weight_per_class(const Loss *loss, const char *prefix)
{
    const int64_t count = tt_size(loss->input, class_dim(loss->input));
    if (!loss->weight || (loss->weight->ndim == 1 && loss->weight->numel == count))
        return;
    if (!*prefix && loss->input->ndim > 2)
        tt_raise(TT_RUNTIME_ERROR, "weight tensor should be defined either for all or no classes");
    tt_raise(TT_RUNTIME_ERROR,
             "%sweight tensor should be defined either for all %" PRId64
             " classes or no classes but got weight tensor of shape: %s",
             prefix, count, tt_ints_text(tt_sizes(loss->weight)));
}

/* For scores of 1, 2 or 4 dimensions. */
static void check_nll(const Loss *loss)
{
    const Tensor *scores = loss->input, *target = loss->target;
    const bool is_spatial = scores->ndim > 2;
    tt_expect_constant(loss->weight, is_spatial ? "nll_loss2d_forward" : "nll_loss_forward", "weight");
    const char *operation = is_spatial ? "_nll_loss2d_forward" : "nll_loss_forward";
    tt_expect_same_device(scores, target, "target", operation);
    if (!is_spatial && target->ndim > 1)
        tt_raise(TT_RUNTIME_ERROR, "0D or 1D target tensor expected, multi-target not supported");
    if (is_spatial && target->ndim != 3)
        tt_raise(TT_RUNTIME_ERROR,
                 "only batches of spatial targets supported (3D tensors) but got targets of dimension: %d",
                 target->ndim);
    if (target->dtype != TT_INT64 && target->dtype != TT_UINT8)
        tt_raise(TT_RUNTIME_ERROR, "expected target dtype to be Long or Byte, but got %s",
                 tt_dtypes[target->dtype].scalar_name);
    if (scores->ndim == 1 && target->numel != 1)
        tt_raise(TT_VALUE_ERROR, "For 1D input, 1D target must have size 1, but got target size: %" PRId64,
                 target->numel);
    expect_weight_per_class(loss, "");
    if (is_spatial)
        expect_spatial_target(scores, target);
    if (!tt_is_floating(scores->dtype))
        tt_lacks_kernel(is_spatial ? "nll_loss2d_forward_out_frame" : "nll_loss_out_frame", scores->dtype);
    if (loss->weight) {
        tt_expect_same_device(scores, loss->weight, "weight", operation);
        tt_expect_scalar_type(scores->dtype, loss->weight->dtype);
    }
    if (is_spatial)
        tt_expect_scalar_type(TT_INT64, target->dtype);
}

/* The dimensions after the `leading` ones become the height and width of a picture of one row. */
static Tensor *as_pictures(Tensor *t, int leading)
{
    Shape sizes = tt_shape((Ints){t->sizes, leading});
    tt_append_size(&sizes, t->numel > 0);
    tt_append_size(&sizes, t->numel > 0 ? -1 : 0);
    return tt_view(tt_contiguous(t), tt_ints(&sizes));
}

Tensor *tt_nll_loss(const Loss *loss)
{
    const Tensor *scores = loss->input, *target = loss->target;
    if (scores->ndim == 0)
        tt_raise(TT_VALUE_ERROR, "Expected 1 or more dimensions (got 0)");
    const int64_t batch = target->ndim ? target->sizes[0] : 0;
    if (scores->ndim > 1 && scores->sizes[0] != batch)
        tt_raise(TT_VALUE_ERROR,
                 "Expected input batch_size (%" PRId64 ") to match target batch_size (%" PRId64 ").",
                 scores->sizes[0], batch);
    if (scores->ndim <= 2 || scores->ndim == 4) {
        check_nll(loss);
        return picked_losses(loss);
    }

    /* PyTorch has one kernel for pictures, and views every other rank as one. */
    expect_spatial_target(scores, target);
    Loss pictures = *loss;
    pictures.input = as_pictures(loss->input, 2);
    pictures.target = as_pictures(loss->target, 1);
    check_nll(&pictures);
    Tensor *result = picked_losses(&pictures);
    return loss->reduction == TT_EACH_LOSS ? tt_view(result, tt_sizes(target)) : result;
}

static Tensor *times_class_weights(Tensor *t, Tensor *weight)
{
    if (!weight)
        return t;
    const Shape sizes = tt_reduced_sizes(tt_sizes(t), EVERY_DIM & ~(1u << class_dim(t)), true);
    return tt_mul(t, tt_reshape(weight, tt_ints(&sizes)));
}

static void expect_smoothing(double smoothing)
{
    if (smoothing > 1)
        tt_raise(TT_RUNTIME_ERROR, "label_smoothing must be between 0.0 and 1.0. Got: %g", smoothing);
}

static Tensor *against_probabilities(const Loss *loss)
{
    if (!tt_is_floating(loss->target->dtype))
        tt_raise(TT_RUNTIME_ERROR, "Expected floating point type for target with class probabilities, got %s",
                 tt_dtypes[loss->target->dtype].scalar_name);
    if (loss->ignored_class >= 0)
        tt_raise(TT_RUNTIME_ERROR, "ignore_index is not supported for floating point target");
    const int dim = class_dim(loss->input);
    const int64_t count = tt_size(loss->input, dim);
    expect_weight_per_class(loss, "cross_entropy: ");
    Tensor *logs = tt_log_softmax(loss->input, dim, TT_NO_DTYPE), *target = loss->target;
    expect_smoothing(loss->smoothing);
    if (loss->smoothing > 0)
        target = plus(times(target, 1 - loss->smoothing), loss->smoothing / (double)count);

    Tensor *terms = times_class_weights(tt_mul(logs, target), loss->weight);
    if (loss->reduction == TT_EACH_LOSS)
        return tt_neg(tt_sum(terms, TT_INTS(dim), false, TT_NO_DTYPE));
    Tensor *sum = tt_neg(summed(terms));
    if (loss->reduction == TT_SUMMED_LOSS)
        return sum;
    if (logs->numel == 0)
        return tt_neg(tt_fill_with(sum, tt_real(NAN)));
    return divided(sum, (double)logs->numel / (double)count);
}

/* Mixes in the loss against a target that spreads evenly over the classes. The input holds logarithms. */
static Tensor *smoothed(const Loss *loss)
{
    Tensor *sharp = tt_nll_loss(loss);
    const Labels labels = read_labels(loss);
    const int dim = class_dim(loss->input);
    Tensor *even =
        tt_neg(tt_sum(times_class_weights(loss->input, loss->weight), TT_INTS(dim), false, TT_NO_DTYPE));
    even = unless_ignored(even, labels.ignored);
    if (loss->reduction != TT_EACH_LOSS)
        even = loss->reduction == TT_MEAN_LOSS ? tt_div(summed(even), total_weight(&labels)) : summed(even);
    sharp = times(sharp, 1 - loss->smoothing);
    return tt_add(sharp, times(even, loss->smoothing / (double)loss->input->sizes[dim]));
}

Tensor *tt_cross_entropy(const Loss *loss)
{
    if (tt_same_ints(tt_sizes(loss->input), tt_sizes(loss->target)))
        return against_probabilities(loss);
    expect_smoothing(loss->smoothing);
    Loss of_logs = *loss;
    of_logs.input = tt_log_softmax(loss->input, class_dim(loss->input), TT_NO_DTYPE);
    return loss->smoothing > 0 ? smoothed(&of_logs) : tt_nll_loss(&of_logs);
}
