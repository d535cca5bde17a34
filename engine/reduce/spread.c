/* Variances, standard deviations and vector norms. */
#include <math.h>

#include "engine/elementwise/elementwise.h"
#include "engine/reduce/lanes.h"
#include "engine/shapes/shapes.h"

static Tensor *zero_where_zero(Tensor *t, Tensor *other)
{
    return tt_where(tt_eq(other, tt_whole(0)), tt_whole(0), t);
}

/* The node's parameter is the degrees of freedom. */
static Tensor *through_variance(Node *node, Tensor *grad)
{
    const Reduced *state = tt_state(node);
    Tensor *x = tt_saved(node, SAVED_INPUT);
    const Shape dims = tt_list_dims(state->dims, x->ndim);
    Tensor *deviations = tt_sub(x, tt_mean(x, tt_ints(&dims), true, TT_NO_DTYPE));
    if (state->parameter == 0)
        deviations = tt_abs(deviations);
    return tt_mul(tt_mul(tt_constant(2 / state->parameter), tt_unreduce(node, grad)), deviations);
}

/* Serves all four: a standard deviation saves its result, and the mean is a second output. */
static Tensor *spread_gradient(Node *node, bool is_root, Tensor *spread_grad, Tensor *mean_grad)
{
    if (spread_grad && is_root) {
        Tensor *deviation = tt_saved(node, SAVED_RESULT);
        spread_grad = zero_where_zero(tt_div(spread_grad, tt_mul(deviation, tt_whole(2))), deviation);
    }
    Tensor *grad = spread_grad ? through_variance(node, spread_grad) : NULL;
    if (!mean_grad)
        return grad;
    const Ints sizes = tt_input_sizes(node, 0);
    const int64_t length = tt_lane_length(sizes, ((const Reduced *)tt_state(node))->dims);
    mean_grad = tt_div(tt_expand(tt_unreduce(node, mean_grad), sizes), tt_whole(length));
    return grad ? tt_add(grad, mean_grad) : mean_grad;
}

static Tensor *var_gradient(Node *node, int input, Tensor *grad)
{
    return spread_gradient(node, false, grad, NULL);
}

static Tensor *std_gradient(Node *node, int input, Tensor *grad)
{
    return spread_gradient(node, true, grad, NULL);
}

static Tensor *var_mean_gradient(Node *node, int input, Tensor *grad)
{
    return spread_gradient(node, false, tt_output_gradient(node, 0), tt_output_gradient(node, 1));
}

static Tensor *std_mean_gradient(Node *node, int input, Tensor *grad)
{
    return spread_gradient(node, true, tt_output_gradient(node, 0), tt_output_gradient(node, 1));
}

typedef struct {
    const char *name;
    Derivative derivative;
    bool takes_root, gives_mean;
} Spread;

/* Two passes in double precision, so that a large mean does not swallow a small variance. */
static TensorPair measure_spread(const Spread *spread, Tensor *t, Ints dims, double correction, bool keepdim)
{
    if (!tt_is_floating(t->dtype))
        tt_raise(TT_RUNTIME_ERROR, "%s only support floating point and complex dtypes",
                 spread->gives_mean ? spread->name : "std and var");
    const DimSet set = tt_dim_set(t, dims);
    const int64_t length = tt_lane_length(tt_sizes(t), set);
    if ((t->numel ? length : 0) <= correction)
        tt_warn("UserWarning",
                "%s(): degrees of freedom is <= 0. Correction should be strictly less than the reduction "
                "factor (input numel divided by output numel).",
                spread->name);

    const Reduction mean = {.fold = FOLD_SUM, .dtype = TT_FLOAT64, .divides = true, .divisor = length};
    Tensor *centres = tt_reduce(t, set, keepdim, &mean).values;
    const Reduction variance = {TERM_SQUARED_DEVIATION,
                                FOLD_SUM,
                                TT_FLOAT64,
                                t->dtype,
                                centres,
                                .divides = true,
                                .takes_root = spread->takes_root,
                                .divisor = fmax(length - correction, 0)};
    const TensorPair result = {tt_reduce(t, set, keepdim, &variance).values,
                               spread->gives_mean ? tt_packed(centres, t->dtype) : NULL};
    Node *node = tt_record_reduction(&spread->derivative, result.first, t, set, variance.divisor);
    if (node && result.second)
        tt_record_output(node, result.second);
    return result;
}

Tensor *tt_var(Tensor *t, Ints dims, double correction, bool keepdim)
{
    static const Spread var = {"var", {"VarBackward0", var_gradient, 1}};
    return measure_spread(&var, t, dims, correction, keepdim).first;
}

Tensor *tt_std(Tensor *t, Ints dims, double correction, bool keepdim)
{
    static const Spread std = {"std", {"StdBackward0", std_gradient, 2}, .takes_root = true};
    return measure_spread(&std, t, dims, correction, keepdim).first;
}

TensorPair tt_var_mean(Tensor *t, Ints dims, double correction, bool keepdim)
{
    static const Spread var_mean = {
        "var_mean", {"VarMeanBackward0", var_mean_gradient, 1}, .gives_mean = true};
    return measure_spread(&var_mean, t, dims, correction, keepdim);
}

TensorPair tt_std_mean(Tensor *t, Ints dims, double correction, bool keepdim)
{
    static const Spread std_mean = {"std_mean", {"StdMeanBackward0", std_mean_gradient, 2}, true, true};
    return measure_spread(&std_mean, t, dims, correction, keepdim);
}

static Tensor *norm_gradient(Node *node, int input, Tensor *grad)
{
    const Reduced *state = tt_state(node);
    const double order = state->parameter;
    Tensor *x = tt_saved(node, SAVED_INPUT), *norm = tt_unreduce(node, tt_saved(node, SAVED_RESULT));
    grad = tt_unreduce(node, grad);
    if (order == 0)
        return NULL;
    if (order == 1)
        return tt_mul(tt_sign(x), grad);
    if (order == 2)
        return tt_mul(grad, zero_where_zero(tt_div(x, norm), norm));
    if (isinf(order)) {
        const Shape dims = tt_list_dims(state->dims, x->ndim);
        Tensor *ties = tt_logical_or(tt_eq(tt_abs(x), norm), tt_isnan(x));
        return tt_mul(tt_sign(x),
                      tt_mul(tt_div(grad, tt_sum(ties, tt_ints(&dims), true, TT_NO_DTYPE)), ties));
    }
    Tensor *slopes = order < 2 ? tt_mul(tt_sign(x), tt_pow(tt_abs(x), tt_constant(order - 1)))
                               : tt_mul(x, tt_pow(tt_abs(x), tt_constant(order - 2)));
    Tensor *scale = tt_div(grad, tt_pow(norm, tt_constant(order - 1)));
    return order < 1 ? tt_mul(zero_where_zero(slopes, x), scale)
                     : tt_mul(slopes, zero_where_zero(scale, norm));
}

static void check_norm(const Tensor *t, double order, Ints dims, DType dtype)
{
    tt_expect_floating_input(t, "linalg.vector_norm");
    if (t->numel == 0 && (order < 0 || order == INFINITY)) {
        if (dims.count == 0)
            tt_raise(TT_RUNTIME_ERROR,
                     "linalg.vector_norm cannot compute the %g norm on an empty tensor because the operation "
                     "does not have an identity",
                     order);
        for (int i = 0; i < dims.count; i++)
            if (tt_size(t, dims.items[i]) == 0)
                tt_raise(TT_RUNTIME_ERROR,
                         "linalg.vector_norm cannot compute the %g norm on the dimension %dbecause this "
                         "dimension is empty and the operation does not have an identity",
                         order, (int)dims.items[i]);
    }
    if (!tt_is_floating(dtype))
        tt_raise(TT_RUNTIME_ERROR,
                 "linalg.vector_norm: dtype should be floating point or complex, but got %s",
                 tt_dtypes[dtype].scalar_name);
    if (tt_promote(t->dtype, dtype) != dtype)
        tt_raise(TT_RUNTIME_ERROR,
                 "linalg.vector_norm: the dtype of the input (%s) should be convertible without narrowing to "
                 "the specified dtype (%s)",
                 tt_dtypes[t->dtype].scalar_name, tt_dtypes[dtype].scalar_name);
}

static Tensor *norm_values(Tensor *t, double order, DimSet dims, bool keepdim, DType dtype)
{
    if (order == 0 || order == 1 || order == 2 || isinf(order)) {
        const Reduction reduction = {
            .term = order == 0   ? TERM_NONZERO
                    : order == 2 ? TERM_SQUARE
                                 : TERM_MAGNITUDE,
            .fold = !isinf(order) ? FOLD_SUM
                    : order > 0   ? FOLD_MAX
                                  : FOLD_MIN,
            .dtype = dtype,
            .takes_root = order == 2,
        };
        return tt_reduce(t, dims, keepdim, &reduction).values;
    }
    Tensor *powers = tt_pow(tt_abs(tt_packed(tt_alias(t), tt_compute_dtype(dtype))), tt_constant(order));
    Tensor *sum =
        tt_reduce(powers, dims, keepdim, &(Reduction){.fold = FOLD_SUM, .dtype = powers->dtype}).values;
    return tt_packed(tt_pow(sum, tt_constant(1 / order)), dtype);
}

Tensor *tt_vector_norm(Tensor *t, double order, Ints dims, bool keepdim, DType dtype)
{
    static const Derivative derivative = {"LinalgVectorNormBackward0", norm_gradient, 2};
    dtype = dtype ? dtype : t->dtype;
    check_norm(t, order, dims, dtype);
    const DimSet set = tt_dim_set(t, dims);
    Tensor *result = norm_values(t, order, set, keepdim, dtype);
    tt_record_reduction(&derivative, result, t, set, order);
    return result;
}

Tensor *tt_dist(Tensor *a, Tensor *b, double order)
{
    Tensor *difference = tt_sub(a, b);
    if (!tt_is_floating(difference->dtype))
        tt_raise(TT_RUNTIME_ERROR,
                 "norm(): input dtype should be either floating point or complex. Got %s instead.",
                 tt_dtypes[difference->dtype].scalar_name);
    return tt_rename_grad_fn(tt_vector_norm(difference, order, TT_NO_INTS, false, TT_NO_DTYPE),
                             "DistBackward0");
}
