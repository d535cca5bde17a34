/* The words in which operations.def writes its gradients. */
#pragma once

#include <math.h>

#include "engine/autograd/autograd.h"
#include "engine/create/create.h"
#include "engine/elementwise/elementwise.h"
#include "engine/elementwise/gamma.h"
#include "engine/reduce/reduce.h"
#include "engine/shapes/shapes.h"

/* Sends a gradient through one of the backward kernels: through(op, g, kept, parameters...). */
#define through(op, g, kept, ...) tt_map(&(Map){op, {g, kept}, {__VA_ARGS__}})

/* PyTorch's formulas work with C++ numbers, for which each operation has another grad_fn. */
static inline Tensor *times(Tensor *t, double factor)
{
    return tt_rename_as_scalar_form(tt_mul(t, tt_constant(factor)), "MulBackward1");
}

static inline Tensor *divided(Tensor *t, double divisor)
{
    return tt_rename_as_scalar_form(tt_div(t, tt_constant(divisor)), "DivBackward1");
}

static inline Tensor *plus(Tensor *t, double term)
{
    return tt_rename_as_scalar_form(tt_add(t, tt_constant(term)), "AddBackward1");
}

static inline Tensor *raised(Tensor *t, double exponent)
{
    return tt_pow(t, tt_constant(exponent));
}

/* A number stays one, so that it keeps its precision and its rank in promotion. */
static inline Tensor *one_minus(Tensor *t)
{
    return t->is_number ? tt_constant(1 - tt_scalar_real(tt_item(t))) : tt_binary(MAP_rsub, t, tt_whole(1));
}

static inline Tensor *summed(Tensor *t)
{
    return tt_sum(t, TT_NO_INTS, false, TT_NO_DTYPE);
}

static inline Tensor *is_zero(Tensor *t)
{
    return tt_eq(t, tt_whole(0));
}

/* Both put zeros elsewhere, even where g is infinite. */
static inline Tensor *only(Tensor *g, Tensor *mask)
{
    return tt_where(mask, g, tt_whole(0));
}

static inline Tensor *except(Tensor *g, Tensor *mask)
{
    return mask->device == g->device ? tt_masked_fill(g, mask, tt_whole(0)) : tt_where(mask, tt_whole(0), g);
}

/* `except` for a new tensor, which keeps its order in memory. */
static inline Tensor *cleared(Tensor *fresh, Tensor *mask)
{
    return mask->device == fresh->device
               ? tt_map(&(Map){MAP_masked_fill, {fresh, mask, tt_whole(0)}, .in_place = true})
               : except(fresh, mask);
}

static inline Tensor *contiguous_zeros(const Tensor *like)
{
    return tt_zeros(tt_sizes(like), like->dtype, like->device);
}

static inline Tensor *known_zeros(const Tensor *like)
{
    Tensor *zeros = contiguous_zeros(like);
    zeros->is_zero = true;
    return zeros;
}

/* Either bound may be NULL. */
static inline Tensor *within(Tensor *x, Tensor *min, Tensor *max)
{
    return !max ? tt_ge(x, min) : !min ? tt_le(x, max) : tt_logical_and(tt_ge(x, min), tt_le(x, max));
}

/* PyTorch multiplies by a Python number as by a C++ one. */
static inline Tensor *weighted(Tensor *g, Tensor *weight)
{
    return weight->is_number ? times(g, tt_scalar_real(tt_item(weight))) : tt_mul(g, weight);
}

static inline Tensor *power_base_gradient(Tensor *g, Tensor *base, Tensor *exponent)
{
    if (!exponent->is_number)
        return tt_where(is_zero(exponent), tt_whole(0),
                        tt_mul(g, tt_mul(exponent, tt_pow(base, tt_sub(exponent, tt_whole(1))))));
    const double power = tt_scalar_real(tt_item(exponent));
    if (power == 0 && exponent->dtype != TT_BOOL) /* PyTorch does not take False for 0. */
        return contiguous_zeros(base);
    /* Where this is differentiated again, the power of 1 keeps the next gradient in the graph. */
    return tt_mul(g, times(power == 2 && !tt_is_tracked(base) ? base : raised(base, power - 1), power));
}

/* At a base of 0 the power is flat, unless the exponent is negative. */
static inline Tensor *power_exponent_gradient(Tensor *g, Tensor *base, Tensor *exponent, Tensor *power)
{
    const double number = base->is_number ? tt_scalar_real(tt_item(base)) : 0;
    if (number != 0)
        return tt_mul(g, times(power, log(number)));
    Tensor *is_flat = tt_logical_and(is_zero(base), tt_ge(exponent, tt_whole(0)));
    Tensor *logarithm = tt_log(tt_to(base, tt_result_type((Tensor *[]){base, exponent}, 2), TT_NO_DEVICE));
    return tt_mul(g, tt_where(is_flat, tt_whole(0), tt_mul(power, logarithm)));
}

static inline Tensor *xlogy_factor_gradient(Tensor *g, Tensor *factor, Tensor *x)
{
    Tensor *result = tt_xlogy(g, x);
    if (x->is_number && tt_scalar_real(tt_item(x)) > 0)
        return result;
    return except(result,
                  x->is_number ? is_zero(factor) : tt_logical_and(is_zero(factor), tt_le(x, tt_whole(0))));
}

/* For whichever of a and b does not lose. A tie is shared. */
static inline Tensor *winner_gradient(Tensor *g, Tensor *a, Tensor *b, Tensor *loses)
{
    return cleared(tt_where(tt_eq(a, b), divided(g, 2), g), loses);
}

/* The origin has no angle, and gets no gradient. */
static inline Tensor *angle_gradient(Tensor *g, Tensor *across, Tensor *along)
{
    Tensor *squared_radius = tt_add(tt_mul(across, across), tt_mul(along, along));
    return tt_mul(tt_mul(g, across), except(tt_reciprocal(squared_radius), is_zero(squared_radius)));
}

static inline Tensor *sinc_gradient(Tensor *g, Tensor *x)
{
    Tensor *angle = times(x, M_PI), *divisor = times(tt_mul(x, x), M_PI);
    Tensor *slope = tt_div(tt_sub(tt_mul(angle, tt_cos(angle)), tt_sin(angle)), divisor);
    return tt_where(is_zero(divisor), tt_whole(0), tt_mul(g, slope));
}

static inline Tensor *logit_gradient(Tensor *g, Tensor *x, Scalar eps)
{
    if (!tt_settings.grad_enabled)
        return through(MAP_logit_backward, g, x, eps);
    const double margin = fmax(tt_scalar_real(eps), 0);
    return tt_where(within(x, tt_constant(margin), tt_constant(1 - margin)),
                    tt_div(g, tt_mul(x, one_minus(x))), tt_constant(tt_scalar_real(eps) < 0 ? NAN : 0));
}

static inline Tensor *silu_gradient(Tensor *g, Tensor *x)
{
    if (!tt_settings.grad_enabled)
        return through(MAP_silu_backward, g, x);
    Tensor *gate = tt_sigmoid(x);
    return tt_mul(tt_mul(g, gate), plus(tt_mul(x, one_minus(gate)), 1));
}

/* Only a slope that keeps signs lets the result tell which side the input was on. */
static inline Tensor *leaky_relu_gradient_from_result(Tensor *g, Tensor *y, Scalar slope)
{
    if (tt_scalar_real(slope) < 0)
        tt_raise(
            TT_RUNTIME_ERROR,
            "In-place leakyReLu backward calculation is triggered with a negative slope which is not "
            "supported. This is caused by calling in-place forward function with a negative slope, please "
            "call out-of-place version instead. File an issue at https://github.com/pytorch/pytorch if you "
            "do require supporting in-place leakRelu backward calculation with negative slope");
    return through(MAP_leaky_relu_backward, g, y, slope);
}

static inline Tensor *elu_gradient_from_result(Tensor *g, Tensor *y, Scalar alpha, Scalar scale,
                                               Scalar input_scale)
{
    if (tt_scalar_real(alpha) < 0)
        tt_raise(
            TT_RUNTIME_ERROR,
            "In-place elu backward calculation is triggered with a negative slope which is not supported. "
            "This is caused by calling in-place forward function with a negative slope, please call "
            "out-of-place version instead.");
    return through(MAP_elu_result_backward, g, y, alpha, scale, input_scale);
}

static inline Tensor *gelu_tanh_gradient(Tensor *g, Tensor *x)
{
    if (!tt_settings.grad_enabled)
        return through(MAP_gelu_tanh_backward, g, x);
    const double scale = M_2_SQRTPI * M_SQRT1_2;
    Tensor *cubic = times(tt_square(x), scale * TT_GELU_CUBIC);
    Tensor *gate = tt_tanh(tt_mul(x, plus(cubic, scale)));
    Tensor *opening = through(MAP_tanh_backward, tt_mul(x, plus(times(cubic, 3), scale)), gate);
    return tt_rename_grad_fn(tt_mul(g, times(plus(tt_add(gate, opening), 1), 0.5)), "GeluBackwardBackward0");
}

static inline Tensor *mish_gradient(Tensor *g, Tensor *x)
{
    Tensor *gate = tt_tanh(tt_log1p(tt_exp(x)));
    return tt_mul(g, tt_add(gate, through(MAP_tanh_backward, tt_mul(x, tt_sigmoid(x)), gate)));
}

/* Second derivatives. */

static inline Tensor *gelu_curvature(Tensor *x)
{
    Tensor *squared = tt_square(x);
    return tt_mul(times(tt_exp(times(squared, -0.5)), -M_2_SQRTPI * M_SQRT1_2 / 2), plus(squared, -2));
}

static inline Tensor *softplus_curvature(Tensor *g, Tensor *x, Scalar beta, Scalar threshold)
{
    Tensor *steep = tt_scaled(x, beta);
    Tensor *result =
        tt_mul(through(MAP_sigmoid_backward, g, tt_sigmoid(steep)), tt_lt(steep, tt_number(threshold)));
    return times(result, tt_scalar_real(beta));
}

static inline Tensor *loss_share(Tensor *t, Scalar factor, Scalar is_division)
{
    return is_division.integer ? divided(t, 1 / factor.real) : tt_scaled(t, factor);
}

static inline Tensor *is_near(Tensor *x, Tensor *target, Scalar threshold)
{
    return tt_lt(tt_abs(tt_sub(x, target)), tt_number(threshold));
}

#define BCE_MARGIN 1e-12 /* Keeps a certain prediction from dividing by zero. */

static inline Tensor *bce_variance(Tensor *x)
{
    return tt_mul(plus(x, BCE_MARGIN), plus(one_minus(x), BCE_MARGIN));
}

static inline Tensor *bce_curvature(Tensor *x, Tensor *target)
{
    return tt_div(tt_add(tt_sub(tt_square(x), tt_mul(times(x, 2), target)), target),
                  tt_square(bce_variance(x)));
}
