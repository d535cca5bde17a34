/* The losses of torch.nn.functional. */
#include <string.h>

#include "bindings/nn/nn.h"
#include "engine/elementwise/elementwise.h"
#include "engine/nn/nn.h"
#include "engine/reduce/reduce.h"
#include "engine/shapes/shapes.h"

enum { INPUT, TARGET };

Value settle_reduction(Value size_average, Value reduce, Value reduction)
{
    if (py_is_none(size_average) && py_is_none(reduce))
        return reduction;
    const bool averages = py_is_none(size_average) || py_truth(size_average),
               reduces = py_is_none(reduce) || py_truth(reduce);
    const char *name = !reduces ? "none" : averages ? "mean" : "sum";
    tt_warn("UserWarning",
            "size_average and reduce args will be deprecated, please use reduction='%s' instead.", name);
    return py_str(name);
}

static bool is_text(Value value, const char *text)
{
    return py_is(value, &py_str_type) && strcmp(py_chars(value), text) == 0;
}

static LossReduction reduction_named(Value name)
{
    if (is_text(name, "mean"))
        return TT_MEAN_LOSS;
    if (is_text(name, "sum"))
        return TT_SUMMED_LOSS;
    if (!is_text(name, "none"))
        tt_raise(TT_VALUE_ERROR, "%s is not a valid value for reduction", py_str_of(name));
    return TT_EACH_LOSS;
}

/* From the arguments size_average, reduce and reduction, which stand in a row. */
static Value reduction_at(const Arg *first)
{
    return settle_reduction(first[0].value, first[1].value, first[2].value);
}

/* Without its reduction, since the losses differ in when they refuse a bad one. */
static Loss pair_of(const Arg *arg, Tensor *weight)
{
    Tensor *target = tensor_with_method(arg[TARGET].value, "size");
    return (Loss){tensor_with_method(arg[INPUT].value, "size"), target, .weight = weight};
}

static bool have_one_shape(const Tensor *a, const Tensor *b)
{
    return tt_same_ints(tt_sizes(a), tt_sizes(b));
}

static Value distance(Tensor *(*function)(const Loss *), Loss loss, Value reduction, double threshold)
{
    const Tensor *input = loss.input;
    if (!have_one_shape(input, loss.target)) {
        tt_warn("UserWarning",
                "Using a target size (%s) that is different to the input size (%s). This will likely lead to "
                "incorrect results due to broadcasting. Please ensure they have the same size.",
                size_text(loss.target), size_text(input));
        const Tensors pair = tt_broadcast_tensors((Tensor *[]){loss.input, loss.target}, 2);
        loss.input = pair.items[INPUT];
        loss.target = pair.items[TARGET];
    }
    if (loss.weight && !have_one_shape(loss.weight, input))
        tt_raise(TT_VALUE_ERROR, "Weights and input must have the same size.");
    loss.reduction = reduction_named(reduction);
    loss.threshold = threshold;
    return py_tensor(function(&loss));
}

static Value bind_mse_or_l1(const Arg *arg)
{
    return distance(py_variant(arg) ? tt_l1_loss : tt_mse_loss, pair_of(arg, arg[5].object),
                    reduction_at(&arg[2]), 0);
}

static Value bind_smooth_l1(const Arg *arg)
{
    return distance(tt_smooth_l1_loss, pair_of(arg, NULL), reduction_at(&arg[2]), arg[5].real);
}

static Value bind_huber(const Arg *arg)
{
    return distance(tt_huber_loss, pair_of(arg, arg[4].object), arg[2].value, arg[3].real);
}

static Value bind_binary_cross_entropy(const Arg *arg)
{
    Loss loss = pair_of(arg, arg[2].object);
    loss.reduction = reduction_named(reduction_at(&arg[3]));
    if (!have_one_shape(loss.input, loss.target))
        tt_raise(TT_VALUE_ERROR,
                 "Using a target size (%s) that is different to the input size (%s) is deprecated. Please "
                 "ensure they have the same size.",
                 size_text(loss.target), size_text(loss.input));
    return py_tensor(tt_binary_cross_entropy(&loss));
}

static Value bind_with_logits(const Arg *arg)
{
    Loss loss = pair_of(arg, arg[2].object);
    loss.reduction = reduction_named(reduction_at(&arg[3]));
    if (!have_one_shape(loss.input, loss.target))
        tt_raise(TT_VALUE_ERROR, "Target size (%s) must be the same as input size (%s)",
                 size_text(loss.target), size_text(loss.input));
    loss.positive_weight = arg[6].object;
    return py_tensor(tt_binary_cross_entropy_with_logits(&loss));
}

static Value bind_kl_div(const Arg *arg)
{
    const Value reduction = reduction_at(&arg[2]);
    const bool is_per_sample = is_text(reduction, "batchmean");
    if (is_text(reduction, "mean"))
        tt_warn("UserWarning",
                "reduction: 'mean' divides the total loss by both the batch size and the support size."
                "'batchmean' divides only by the batch size, and aligns with the KL div math definition."
                "'mean' will be changed to behave the same as 'batchmean' in the next major release.");
    const Loss loss = {arg[INPUT].object, arg[TARGET].object,
                       is_per_sample ? TT_SUMMED_LOSS : reduction_named(reduction),
                       .is_log_target = arg[5].flag};
    Tensor *result = tt_kl_div(&loss);
    return py_tensor(is_per_sample && loss.input->ndim > 0 ? tt_div(result, tt_whole(loss.input->sizes[0]))
                                                           : result);
}

static Value bind_class_loss(const Arg *arg)
{
    enum { WEIGHT = 2, SIZE_AVERAGE, IGNORE_INDEX, REDUCE, REDUCTION, SMOOTHING };
    const bool takes_scores = py_variant(arg);
    const Value reduction =
        settle_reduction(arg[SIZE_AVERAGE].value, arg[REDUCE].value, arg[REDUCTION].value);
    Loss loss = {py_as_tensor(arg[INPUT].value),
                 py_as_tensor(arg[TARGET].value),
                 reduction_named(reduction),
                 arg[WEIGHT].object,
                 .ignored_class = arg[IGNORE_INDEX].integer,
                 .smoothing = takes_scores ? arg[SMOOTHING].real : 0};
    if (!loss.input || !loss.target)
        tt_raise(TT_TYPE_ERROR, "%s(): argument %s must be Tensor, not %s",
                 takes_scores ? "cross_entropy_loss" : "nll_loss_nd",
                 loss.input ? "'target' (position 2)" : "'input' (position 1)",
                 py_type_name(arg[loss.input ? TARGET : INPUT].value));
    return py_tensor(takes_scores ? tt_cross_entropy(&loss) : tt_nll_loss(&loss));
}

static Value hinge(Tensor *shortfall, const Arg *reduction)
{
    return py_tensor(tt_reduce_losses(tt_binary(MAP_clamp_min, shortfall, tt_whole(0)),
                                      reduction_named(reduction_at(reduction))));
}

static Value bind_margin_ranking(const Arg *arg)
{
    Tensor *a = arg[0].object, *b = arg[1].object, *signs = arg[2].object;
    if (a->ndim != b->ndim || a->ndim != signs->ndim)
        tt_unsupported("margin_ranking_loss of tensors with unequal numbers of dimensions");
    return hinge(tt_add(tt_mul(tt_neg(signs), tt_sub(a, b)), tt_constant(arg[3].real)), &arg[4]);
}

static Value bind_triplet_margin(const Arg *arg)
{
    enum { ANCHOR, POSITIVE, NEGATIVE, MARGIN, ORDER, EPS, SWAP, REDUCTION };
    const int ndim = ((const Tensor *)arg[ANCHOR].object)->ndim;
    if (arg[MARGIN].real <= 0)
        tt_raise(TT_VALUE_ERROR, "margin must be greater than 0, got %s", py_str_of(arg[MARGIN].value));
    if (arg[SWAP].flag || ((const Tensor *)arg[POSITIVE].object)->ndim != ndim ||
        ((const Tensor *)arg[NEGATIVE].object)->ndim != ndim)
        tt_unsupported("triplet_margin_loss with swap, or with unequal numbers of dimensions");
    Tensor *distances[2];
    for (int i = 0; i < 2; i++) {
        Tensor *gaps =
            tt_add(tt_sub(arg[ANCHOR].object, arg[POSITIVE + i].object), tt_constant(arg[EPS].real));
        distances[i] = tt_vector_norm(gaps, arg[ORDER].real, TT_INTS(-1), false, TT_NO_DTYPE);
    }
    return hinge(tt_sub(tt_add(distances[0], tt_constant(arg[MARGIN].real)), distances[1]), &arg[REDUCTION]);
}

#define PAIR "(object input, object target"
#define WEIGHTED ", Tensor? weight=None"
#define REDUCED ", object size_average=None, object reduce=None, object reduction='mean'"
#define BY_CLASS  \
    PAIR WEIGHTED \
        ", object size_average=None, int ignore_index=-100, object reduce=None, object reduction='mean'"

void define_losses(Members *functional)
{
    static const Binding losses[] = {
        {"mse_loss" PAIR REDUCED WEIGHTED ")", bind_mse_or_l1, 0, "The mean of the squared differences."},
        {"l1_loss" PAIR REDUCED WEIGHTED ")", bind_mse_or_l1, 0, "The mean of the absolute differences.",
         true},
        {"smooth_l1_loss" PAIR REDUCED ", float beta=1.0)", bind_smooth_l1, 0,
         "An L1 loss that is rounded off within beta."},
        {"huber_loss" PAIR ", object reduction='mean', float delta=1.0" WEIGHTED ")", bind_huber, 0,
         "Squared within delta, and linear beyond it."},
        {"binary_cross_entropy" PAIR WEIGHTED REDUCED ")", bind_binary_cross_entropy, 0,
         "The loss of yes-or-no probabilities."},
        {"binary_cross_entropy_with_logits" PAIR WEIGHTED REDUCED ", Tensor? pos_weight=None)",
         bind_with_logits, 0, "A sigmoid and binary_cross_entropy in one."},
        {"kl_div(Tensor input, Tensor target" REDUCED ", bool log_target=False)", bind_kl_div, 0,
         "How far log-probabilities are from a target distribution."},
        {"margin_ranking_loss(Tensor input1, Tensor input2, Tensor target, float margin=0" REDUCED ")",
         bind_margin_ranking, 0, "By how much the input that target names fails to lead by the margin."},
        {"triplet_margin_loss(Tensor anchor, Tensor positive, Tensor negative, float margin=1.0, float p=2, "
         "float eps=1e-06, bool swap=False" REDUCED ")",
         bind_triplet_margin, 0,
         "By how much the positive fails to be nearer the anchor than the negative, by the margin."},
        {"nll_loss" BY_CLASS ")", bind_class_loss, 0, "Minus the log-probability of each right class."},
        {"cross_entropy" BY_CLASS ", float label_smoothing=0.0)", bind_class_loss, 0,
         "The loss of raw class scores: log_softmax and nll_loss in one.", true},
        {0},
    };
    py_define_functions(functional, losses, &torch_python_dialect);
}
