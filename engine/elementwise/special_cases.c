/* Where an operation departs from its row: PyTorch's further checks, defaults, and quicker kernels. */
#include <math.h>

#include "engine/elementwise/rules.h"
#include "runtime/memory.h"

static const char *c_name(const Tensor *t)
{
    return tt_dtypes[t->dtype].c_name;
}

static void expect_number_fits(const Tensor *t, DType dtype)
{
    if (t && t->is_number)
        tt_expect_fits(tt_item(t), dtype);
}

/* A parameter goes into the type in which the formula is computed. */
static void expect_parameter_fits(Scalar parameter, DType dtype)
{
    tt_expect_fits(parameter, tt_is_floating(dtype) ? tt_promote(dtype, TT_FLOAT32) : dtype);
}

static void default_to(Scalar *parameter, Scalar value)
{
    if (!parameter->dtype)
        *parameter = value;
}

/* True if it changes anything. */
static bool check_alpha(Scalar alpha, DType dtype)
{
    if (!alpha.dtype)
        return false;
    if (alpha.dtype == TT_BOOL && dtype != TT_BOOL)
        tt_raise(TT_RUNTIME_ERROR, "Boolean alpha only supported for Boolean results.");
    if (alpha.dtype == TT_FLOAT64 && !tt_is_floating(dtype))
        tt_raise(TT_RUNTIME_ERROR,
                 "For integral input tensors, argument alpha must not be a floating point number.");
    tt_expect_fits(alpha, dtype);
    return tt_scalar_real(alpha) != 1;
}

static void add(Map *map, Recipe *recipe)
{
    const Scalar alpha = map->parameters[0];
    if (check_alpha(alpha, recipe->dtype))
        recipe->kernel = MAP_add_scaled;
    if (recipe->dtype == TT_BOOL && (!alpha.dtype || alpha.integer != 0))
        recipe->kernel = MAP_bitwise_or;
}

static void expect_no_bool_in_subtraction(const Map *map)
{
    const int bools = (map->inputs[0]->dtype == TT_BOOL) + (map->inputs[1]->dtype == TT_BOOL);
    if (bools == 2)
        tt_raise(TT_RUNTIME_ERROR,
                 "Subtraction, the `-` operator, with two bool tensors is not supported. Use the "
                 "`^` or `logical_xor()` operator instead.");
    if (bools == 1)
        tt_raise(TT_RUNTIME_ERROR,
                 "Subtraction, the `-` operator, with a bool tensor is not supported. If you are "
                 "trying to invert a mask, use the `~` or `logical_not()` operator instead.");
}

static void sub(Map *map, Recipe *recipe)
{
    expect_no_bool_in_subtraction(map);
    if (check_alpha(map->parameters[0], recipe->dtype))
        recipe->kernel = MAP_sub_scaled;
}

static void swap_inputs(Map *map, Recipe *recipe)
{
    recipe->inputs[0] = map->inputs[1];
    recipe->inputs[1] = map->inputs[0];
}

static void rsub(Map *map, Recipe *recipe)
{
    recipe->kernel = MAP_sub;
    swap_inputs(map, recipe);
    sub(map, recipe);
}

static void square(Map *map, Recipe *recipe)
{
    if (recipe->dtype == TT_BOOL)
        recipe->dtype = TT_INT64;
}

static void bitwise_not(Map *map, Recipe *recipe)
{
    if (recipe->dtype == TT_BOOL)
        recipe->kernel = MAP_logical_not;
}

/* A 16-bit result has no use for the work that rounds exp to the nearest float32. */
static void exponential(Map *map, Recipe *recipe)
{
    if (tt_dtypes[recipe->dtype].size == 2)
        recipe->kernel = MAP_coarse_exp;
}

/* The kernel for a constant exponent, or MAP_NO_OP if none is quicker than the general one. */
static MapOp kernel_for_exponent(double exponent, DType dtype)
{
    static const struct {
        double exponent;
        MapOp kernel;
    } kernels[] = {{2, MAP_square},      {1, MAP_copy},     {3, MAP_cube},           {0.5, MAP_sqrt},
                   {-1, MAP_reciprocal}, {-0.5, MAP_rsqrt}, {-2, MAP_inverse_square}};
    for (size_t i = 0; i < TT_COUNT(kernels); i++)
        if (kernels[i].exponent == exponent && (dtype != TT_FLOAT16 || exponent == (int)exponent))
            return kernels[i].kernel;
    const bool is_small = exponent >= 0 && exponent < TT_SMALL_POWERS && exponent == (int)exponent;
    return is_small && tt_is_floating(dtype) && dtype != TT_FLOAT64 ? MAP_small_power : MAP_NO_OP;
}

/* PyTorch rounds a constant exponent to float32 only in its vector code. So for a short tensor, 1000 ** (1 /
 * 3) is exactly 10, and prints so. */
static bool keeps_exponent(const Tensor *base, double exponent, DType dtype)
{
    enum { SHORTEST_VECTORISED = 32 };
    return dtype == TT_FLOAT32 && base->device == TT_CPU && base->numel < SHORTEST_VECTORISED &&
           isfinite((float)exponent) && (float)exponent != exponent;
}

static void power(Map *map, Recipe *recipe)
{
    if (!tt_is_floating(recipe->dtype))
        recipe->kernel = MAP_whole_power;
    recipe->layout = map->inputs[0]->is_number ? CONTIGUOUS_RESULT : PLAIN_NUMBERS;
    if (!map->inputs[1]->is_number)
        return;
    const Scalar exponent = tt_item(map->inputs[1]);
    if (!tt_is_floating(recipe->dtype) && exponent.integer < 0)
        tt_raise(TT_RUNTIME_ERROR, "Integers to negative integer powers are not allowed.");
    if (recipe->dtype != TT_FLOAT32)
        tt_expect_fits(exponent, recipe->dtype);
    const double real = tt_scalar_real(exponent);
    const MapOp quicker = kernel_for_exponent(real, recipe->dtype);
    map->parameters[0] = exponent;
    if (quicker) {
        recipe->kernel = quicker;
    } else if (recipe->dtype == TT_BOOL) {
        recipe->kernel = MAP_isreal; /* To the power of False, everything is True. */
    } else if (keeps_exponent(map->inputs[0], real, recipe->dtype)) {
        recipe->kernel = MAP_fine_power;
        map->parameters[1] = tt_real(real - (float)real);
    }
}

/* Only integers need their divisors looked over first. */
static void div_trunc(Map *map, Recipe *recipe)
{
    if (tt_is_floating(recipe->dtype))
        recipe->kernel = MAP_truncated_ratio;
}

/* For integers, PyTorch fills a tensor like the input with the answer. */
static void test_of_reals(Map *map, Recipe *recipe)
{
    if (!tt_is_floating(recipe->dtype))
        recipe->layout = RESULT_LIKE_INPUT;
}

static void heaviside(Map *map, Recipe *recipe)
{
    if (map->inputs[0]->dtype != map->inputs[1]->dtype)
        tt_raise(TT_RUNTIME_ERROR, "heaviside is not yet implemented for tensors with different dtypes.");
}

/* Its bounds are eps and 1 - eps. The CPU rounds each to the input's dtype, so the second may be 1. */
static void logit(Map *map, Recipe *recipe)
{
    const Tensor *x = map->inputs[0];
    const DType given = tt_is_floating(x->dtype) ? x->dtype : tt_settings.default_dtype;
    const DType dtype = x->device == TT_CPU || given == TT_FLOAT64 ? given : TT_FLOAT32;
    default_to(&map->parameters[0], tt_real(-1));
    map->parameters[0] = tt_cast(map->parameters[0], dtype);
    map->parameters[1] = tt_cast(tt_real(1 - map->parameters[0].real), dtype);
}

static void nan_to_num(Map *map, Recipe *recipe)
{
    default_to(&map->parameters[0], tt_real(0));
    default_to(&map->parameters[1], tt_real(tt_highest(recipe->dtype)));
    default_to(&map->parameters[2], tt_real(-tt_highest(recipe->dtype)));
}

static void where(Map *map, Recipe *recipe)
{
    Tensor *condition = map->inputs[0];
    if (condition->dtype == TT_UINT8) {
        tt_warn("UserWarning",
                "where received a uint8 condition tensor. This behavior is deprecated and will be "
                "removed in a future version of PyTorch. Use a boolean condition instead.");
        map->inputs[0] = recipe->inputs[0] = tt_ne(condition, tt_whole(0));
    } else if (condition->dtype != TT_BOOL) {
        tt_raise(TT_RUNTIME_ERROR,
                 "where expected condition to be a boolean tensor, but got a tensor with dtype %s",
                 tt_dtypes[condition->dtype].scalar_name);
    }
    recipe->dtype = tt_result_type(&map->inputs[1], 2);
    if (recipe->dtype == TT_FLOAT16 || recipe->dtype == TT_BFLOAT16)
        return; /* A number that is too large becomes infinite. */
    expect_number_fits(map->inputs[1], recipe->dtype);
    expect_number_fits(map->inputs[2], recipe->dtype);
}

static void masked_fill(Map *map, Recipe *recipe)
{
    const Tensor *self = map->inputs[0], *mask = map->inputs[1], *value = map->inputs[2];
    if (!map->in_place && !tt_same_ints(tt_sizes(mask), tt_sizes(self)))
        tt_broadcast_shapes(tt_sizes(mask), tt_sizes(self)); /* Its error calls the mask tensor a. */
    if (value->ndim > 0)
        tt_raise(
            TT_RUNTIME_ERROR,
            "masked_fill_ only supports a 0-dimensional value tensor, but got tensor with %d dimension(s).",
            value->ndim);
    if (mask->device != self->device && self->device != TT_CPU)
        tt_raise(TT_RUNTIME_ERROR,
                 "expected self and mask to be on the same device, but got mask on %s and self on %s",
                 tt_device_name(mask->device), tt_device_name(self->device));
    if (mask->dtype != TT_BOOL)
        tt_raise(TT_RUNTIME_ERROR, "masked_fill_ only supports boolean masks, but got mask with dtype %s",
                 c_name(mask));
    recipe->dtype = self->dtype;
    if (value->device == TT_CPU)
        tt_expect_fits(tt_item(value), self->dtype);
}

static void lerp(Map *map, Recipe *recipe)
{
    const Tensor *start = map->inputs[0], *end = map->inputs[1], *weight = map->inputs[2];
    if (end->dtype != start->dtype)
        tt_raise(TT_RUNTIME_ERROR, "expected dtype %s for `end` but got dtype %s", c_name(start),
                 c_name(end));
    if (weight->ndim > 0 && weight->dtype != start->dtype)
        tt_raise(TT_RUNTIME_ERROR, "expected dtype %s for `weight` but got dtype %s", c_name(start),
                 c_name(weight));
    if (weight->is_number)
        recipe->dtype = start->dtype;
}

static void addcmul(Map *map, Recipe *recipe)
{
    default_to(&map->parameters[0], tt_integer(1));
    expect_parameter_fits(map->parameters[0], recipe->dtype);
}

static void addcdiv(Map *map, Recipe *recipe)
{
    if (!tt_is_floating(map->inputs[1]->dtype) && !tt_is_floating(map->inputs[2]->dtype))
        tt_raise(TT_RUNTIME_ERROR,
                 "Integer division with addcdiv is no longer supported, and in a future  release addcdiv "
                 "will perform "
                 "a true division of tensor1 and tensor2. The historic addcdiv behavior can be implemented "
                 "as (input "
                 "+ value * torch.trunc(tensor1 / tensor2)).to(input.dtype) for integer inputs and as (input "
                 "+ value "
                 "* tensor1 / tensor2) for float inputs. The future addcdiv behavior is just the latter "
                 "implementation: (input + value * tensor1 / tensor2), for all dtypes.");
    addcmul(map, recipe);
}

static void check_bounds(Map *map, Recipe *recipe)
{
    const Tensor *self = map->inputs[0], *min = map->inputs[1], *max = map->inputs[2];
    const bool by_numbers = (max ? max : min)->is_number;
    if (by_numbers && map->in_place && recipe->dtype != self->dtype)
        tt_raise(TT_RUNTIME_ERROR, "result type %s can't be cast to the desired output type %s",
                 tt_dtypes[recipe->dtype].scalar_name, c_name(self));
    if (recipe->dtype == TT_BOOL && (by_numbers || (min && max)))
        tt_refuse_dtype(map, TT_BOOL, self->device);
    expect_number_fits(min, recipe->dtype);
    expect_number_fits(max, recipe->dtype);
}

static void clamp(Map *map, Recipe *recipe)
{
    Tensor *min = map->inputs[1], *max = map->inputs[2];
    if (!min && !max)
        tt_raise(TT_RUNTIME_ERROR, "torch.clamp: At least one of 'min' or 'max' must not be None");
    check_bounds(map, recipe);
    if (!min || !max) {
        recipe->kernel = min ? MAP_clamp_min : MAP_clamp_max;
        recipe->inputs[1] = min ? min : max;
    }
}

static void threshold(Map *map, Recipe *recipe)
{
    expect_parameter_fits(map->parameters[0], recipe->dtype);
    tt_expect_fits(map->parameters[1], recipe->dtype);
}

static void hardtanh(Map *map, Recipe *recipe)
{
    for (int i = 0; i < 2 && !tt_is_floating(recipe->dtype); i++) {
        tt_expect_fits(map->parameters[i], TT_INT64);
        map->parameters[i] = tt_cast(map->parameters[i], TT_INT64);
    }
    if (recipe->dtype == TT_UINT8 &&
        (tt_scalar_real(map->parameters[0]) <= -1 || tt_scalar_real(map->parameters[1]) <= -1))
        tt_raise(TT_RUNTIME_ERROR, "cannot do hardtanh on an unsigned type with negative limits");
    for (int i = 0; i < 2; i++)
        tt_expect_fits(map->parameters[i], recipe->dtype);
}

static void celu(Map *map, Recipe *recipe)
{
    if (tt_scalar_real(map->parameters[0]) == 0)
        tt_raise(TT_RUNTIME_ERROR, "ZeroDivisionError: alpha cannot be 0 for CELU");
}

const SpecialCase tt_special_cases[MAP_OP_COUNT] = {
    [MAP_add] = add,
    [MAP_sub] = sub,
    [MAP_rsub] = rsub,
    [MAP_square] = square,
    [MAP_bitwise_not] = bitwise_not,
    [MAP_exp] = exponential,
    [MAP_pow] = power,
    [MAP_div_trunc] = div_trunc,
    [MAP_isinf] = test_of_reals,
    [MAP_isfinite] = test_of_reals,
    [MAP_heaviside] = heaviside,
    [MAP_logit] = logit,
    [MAP_logit_backward] = logit,
    [MAP_nan_to_num] = nan_to_num,
    [MAP_where] = where,
    [MAP_masked_fill] = masked_fill,
    [MAP_lerp] = lerp,
    [MAP_addcmul] = addcmul,
    [MAP_addcdiv] = addcdiv,
    [MAP_clamp] = clamp,
    [MAP_clamp_min] = check_bounds,
    [MAP_clamp_max] = check_bounds,
    [MAP_threshold] = threshold,
    [MAP_hardtanh] = hardtanh,
    [MAP_celu] = celu,
    [MAP_threshold_backward] = swap_inputs,
    [MAP_leaky_relu_backward] = swap_inputs,
};
