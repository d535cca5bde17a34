/* fmod in bounded time. The C library's takes a step for each bit between the exponents, which can be
 * microseconds for one number. */
#pragma once

#include <math.h>
#include <stdint.h>

static inline double tt_fmod(double a, double b)
{
    if (!isfinite(a) || b == 0 || !(fabs(a) > fabs(b)))
        return fmod(a, b);
    int exponent_a, exponent_b;
    const uint64_t digits = (uint64_t)(frexp(fabs(a), &exponent_a) * 0x1p53);
    const uint64_t divisor = (uint64_t)(frexp(fabs(b), &exponent_b) * 0x1p53);
    /* digits * 2 ** gap % divisor, by squaring. */
    const int gap = exponent_a - exponent_b;
    uint64_t power = UINT64_C(1) << (gap >> 6);
    for (int bit = 5; bit >= 0; bit--)
        power = (uint64_t)(((unsigned __int128)power * power << (gap >> bit & 1)) % divisor);
    const uint64_t rest = (uint64_t)((unsigned __int128)digits * power % divisor);
    return copysign(ldexp((double)rest, exponent_b - 53), a);
}
