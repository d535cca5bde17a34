/* float32 functions that almost always give the nearest float, as PyTorch's do, and that vectorise.
 * glibc's vector ones are a bit or two off, which a learner sees: log10(1000) prints as 3.0000 instead of 3.,
 * and exp(log(3)) is not 3. */
#pragma once

#include "engine/cpu/vector_math.h"
#include "engine/jobs/half.h"

/* For an exponent between -105 and 89, beyond which float32 has only 0 and infinity. */
static inline float exp_in_range(double x)
{
    /* Adding this leaves the nearest whole number in the lowest bits. */
    const double rounder = 0x1.8p52, twos = fma(x, M_LOG2E, rounder);
    const double rest = fma(twos - rounder, -M_LN2, x);
    /* A Chebyshev fit, in pairs of terms that do not wait for each other. */
    const double square = rest * rest;
    const double low = fma(fma(0.16666666719031661, rest, 0.5000000047146073), square, rest + 1);
    const double high = fma(fma(0.0001989928595070475, rest, 0.0013941118899245934), square,
                            fma(0.008333298469149597, rest, 0.041666352771064265));
    double sum = fma(high, square * square, low);
    uint64_t bits, exponent;
    memcpy(&bits, &sum, sizeof bits);
    memcpy(&exponent, &twos, sizeof exponent);
    bits += exponent << 52;
    memcpy(&sum, &bits, sizeof sum);
    return (float)sum;
}

/* Adding this leaves the nearest whole number in the lowest bits, with twice an exponent's bias. */
#define TWOS_ROUNDER (0x1.8p23f + 2 * 127)

/* The power of two may be no normal float, so it comes in two factors. */
static inline float times_power_of_two(float x, float twos_and_rounder)
{
    const uint32_t bits = tt_bits_of_float(twos_and_rounder), half = bits << 22 & 0x7f800000;
    return x * tt_float_of_bits(half) * tt_float_of_bits((bits << 23) - half);
}

/* Twice as many floats as doubles fit a vector. So this keeps to floats, and carries along what the larger
 * terms lose to rounding. */
static inline float rounded_exp(float given)
{
    const float above = given < -105 ? -105 : given, x = above > 89 ? 89 : above;
    const float rounded = fmaf(x, (float)M_LOG2E, TWOS_ROUNDER), twos = rounded - TWOS_ROUNDER;
    const float rest = fmaf(twos, (float)-M_LN2, x), excess = twos * (float)((float)M_LN2 - M_LN2);
    const float half = rest / 2, two_terms = fmaf(half, rest, rest), sum = 1 + two_terms;
    const float lost = fmaf(half, rest, rest - two_terms) + (two_terms - (sum - 1));
    /* A Chebyshev fit of the terms from the cube on. */
    const float square = rest * rest;
    const float higher = fmaf(fmaf(0.00019882698F, square, fmaf(0.0013926184F, rest, 0.008333321F)), square,
                              fmaf(0.041666556F, rest, 0.16666667F));
    const float near_one = sum + fmaf(higher, square * rest, fmaf(excess, sum, lost));
    return times_power_of_two(near_one, rounded);
}

static inline float polynomial(float x, const float *terms, int count)
{
    float sum = terms[0];
#pragma GCC unroll 8
    for (int i = 1; i < count; i++)
        sum = fmaf(sum, x, terms[i]);
    return sum;
}

/* A positive, finite number is near_one * 2 ** twos. */
typedef struct {
    float near_one, twos;
} Binade;

/* near_one is from `lowest` up to twice that. */
static inline Binade binade_of(float x, float lowest)
{
    const bool is_subnormal = x < 0x1p-126f;
    const uint32_t bits = tt_bits_of_float(x * (is_subnormal ? 0x1p23f : 1));
    const int32_t twos = (int32_t)(bits - tt_bits_of_float(lowest)) >> 23;
    return (Binade){tt_float_of_bits(bits - ((uint32_t)twos << 23)), (float)(twos - (is_subnormal ? 23 : 0))};
}

/* For a positive, finite x. */
static inline double fine_log(float x)
{
    const Binade binade = binade_of(x, (float)M_SQRT1_2);
    const double ratio = (binade.near_one - 1.0) / (binade.near_one + 1.0), square = ratio * ratio;
    static const double terms[] = {2. / 9, 2. / 7, 2. / 5, 2. / 3, 2};
    double sum = 2. / 11;
#pragma GCC unroll 5
    for (int i = 0; i < 5; i++)
        sum = fma(sum, square, terms[i]);
    return fma(binade.twos, M_LN2, sum * ratio);
}

/* The natural logarithm, times a factor that changes its base. It keeps to floats, as rounded_exp does. */
static inline float scaled_log(float x, double factor)
{
    /* A minimax fit of the terms from the cube on, in two halves that do not wait for each other. */
    static const float odd[] = {0.11952888f, 0.107709646f, 0.14302602f, 0.19999684f, 0.33333334f};
    static const float even[] = {-0.12822954f, -0.12201122f, -0.16679168f, -0.2499983f};
    const float short_ln2 = 0x1.62e4p-1f; /* Its product with any exponent is exact. */
    /* The logarithm of the float nearest to e is almost a tie. A hundredth of a unit makes it 1, as in
     * PyTorch. */
    const float rest_of_ln2 = (float)(M_LN2 - short_ln2 + (factor == 1 ? 5e-10 : 0));
    const Binade binade = binade_of(x, 2.f / 3);
    const float rest = binade.near_one - 1, half = rest / -2, two_terms = fmaf(half, rest, rest);
    const float sum = fmaf(binade.twos, short_ln2, two_terms);
    const float lost = fmaf(half, rest, rest - two_terms) + (fmaf(binade.twos, short_ln2, -sum) + two_terms);
    const float square = rest * rest;
    const float higher = fmaf(polynomial(square, even, 4), rest, polynomial(square, odd, 5));
    const float small = fmaf(higher, square * rest, fmaf(binade.twos, rest_of_ln2, lost));
    const float logarithm =
        factor == 1
            ? sum + small
            : fmaf(sum, (float)factor, fmaf(small, (float)factor, sum * (float)(factor - (float)factor)));
    const float beyond = x == 0 ? -INFINITY : x < 0 ? NAN : x;
    return (x > 0) & (x < INFINITY) ? logarithm : beyond;
}

/* For a base that is not negative. */
static inline float rounded_pow(float base, float exponent)
{
    const double logarithm = fine_log(base), beyond = base == 0 ? -INFINITY : base;
    const double product = ((base > 0) & (base < INFINITY) ? logarithm : beyond) * exponent;
    const double above = product < -105 ? -105 : product;
    const float power = exp_in_range(above > 89 ? 89 : above);
    return (base == 1) | (exponent == 0) ? 1 : power;
}

static inline float rounded_log(float x)
{
    return scaled_log(x, 1);
}

static inline float rounded_log10(float x)
{
    return scaled_log(x, M_LOG10E);
}

/* The exception: within 4e-7 of erf, and closer towards its ends, in a third of the time of glibc's. The
 * fraction is a fit of the fourth root of erfc up to 4, where erf has rounded to 1. */
static inline float coarse_erf(float x)
{
    static const float above[] = {-0.00212844205f, 0.0291879028f, -0.0951264873f, -0.182679325f, 1};
    static const float below[] = {0.00258671655f, -0.00499115093f, 0.0404469706f,
                                  0.0522679761f,  0.0994163081f,   1};
    const float size = 4 < fabsf(x) ? 4 : fabsf(x);
    const float root = polynomial(size, above, 5) / polynomial(size, below, 6), square = root * root;
    return copysignf(fmaf(-square, square, 1), x);
}

/* Another: it stays in float, yet rounds as rounded_exp does for every float16 and bfloat16. glibc's does
 * not. */
static inline float coarse_exp(float x)
{
    static const float terms[] = {1.f / 5040, 1.f / 720, 1.f / 120, 1.f / 24, 1.f / 6, 1.f / 2, 1, 1};
    const float above = x < -105 ? -105 : x, bounded = above > 89 ? 89 : above;
    const float rounded = fmaf(bounded, (float)M_LOG2E, TWOS_ROUNDER), twos = rounded - TWOS_ROUNDER;
    const float rest = fmaf(twos, (float)((float)M_LN2 - M_LN2), fmaf(twos, (float)-M_LN2, bounded));
    return times_power_of_two(polynomial(rest, terms, 8), rounded);
}

/* Exact for whole numbers, and otherwise within a unit in the last place. The terms are a Chebyshev fit. */
static inline float rounded_exp2(float x)
{
    static const float terms[] = {
        0.000154531629f, 0.00133908634f, 0.00961808256f, 0.0555035711f, 0.240226508f, 0.693147188f, 1};
    const float bounded = fabsf(x) > 151 ? copysignf(151, x) : x, rounded = bounded + TWOS_ROUNDER;
    return times_power_of_two(polynomial(bounded - (rounded - TWOS_ROUNDER), terms, 7), rounded);
}

static inline float rounded_hypot(float a, float b)
{
    return (float)hypot((double)a, (double)b);
}

static inline float rounded_sin(float x)
{
    return (float)sin((double)x);
}

static inline float rounded_cos(float x)
{
    return (float)cos((double)x);
}

/* glibc's stays just short of 1 until past 10. */
static inline float rounded_tanh(float x)
{
    const float value = tanhf(x);
    return fabsf(x) > 9.0109f ? copysignf(1, x) : value;
}
