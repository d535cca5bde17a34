/* The fewest decimal digits that read back as the same float. */
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "interp/types/number.h"

typedef unsigned __int128 Wide;

/* Scales the float, and the midpoints to its neighbours, to 17 or 18 digits. For everyday sizes that is exact
 * in 128 bits. Then drops digits for as long as a whole number lies between the midpoints. */
static Decimal shortest_by_arithmetic(double real)
{
    int binary_exponent = 0;
    const uint64_t mantissa = (uint64_t)(frexp(real, &binary_exponent) * 0x1p53);
    const int scale = 16 - (int)floor((binary_exponent - 1) * M_LN2 / M_LN10);
    const int shift = 55 - binary_exponent - scale;
    Wide fives = 1;
    for (int i = 0; i < scale; i++)
        fives *= 5;

    const bool open = mantissa & 1; /* A midpoint itself reads as the even neighbour. */
    const Wide exact = 4 * mantissa * fives, gap_below = mantissa == UINT64_C(1) << 52 ? fives : 2 * fives;
    uint64_t below = (uint64_t)((exact - gap_below - !open) >> shift);
    uint64_t highest = (uint64_t)((exact + 2 * fives - open) >> shift);
    Decimal result = {.exponent = -scale};
    uint64_t unit = 1;
    for (; highest / 10 > below / 10; result.exponent++) {
        highest /= 10;
        below /= 10;
        unit *= 10;
    }
    result.digits = (uint64_t)(exact >> shift) / unit;
    const Wide whole_unit = (Wide)unit << shift, twice_rest = 2 * (exact - result.digits * whole_unit);
    result.digits += twice_rest + (result.digits & 1) > whole_unit;
    result.digits = result.digits <= below ? below + 1 : result.digits > highest ? highest : result.digits;
    return result;
}

static bool reads_back(Decimal decimal, double real)
{
    char text[40];
    snprintf(text, sizeof text, "%" PRIu64 "e%d", decimal.digits, decimal.exponent);
    return strtod(text, NULL) == real;
}

static Decimal shortest_by_trial(double real)
{
    enum { TRIAL_WORK = 1000 };
    for (int count = real < DBL_MIN ? 1 : DBL_DIG;; count++) {
        tt_charge(TRIAL_WORK);
        char text[40], *cursor = text;
        snprintf(text, sizeof text, "%.*e", count - 1, real);
        Decimal decimal = {0};
        for (; *cursor != 'e'; cursor++)
            if (*cursor != '.')
                decimal.digits = decimal.digits * 10 + (uint64_t)(*cursor - '0');
        decimal.exponent = atoi(cursor + 1) - (count - 1);
        if (reads_back(decimal, real))
            return decimal;
        decimal.digits++; /* A power of two has more room above it than below. */
        if (reads_back(decimal, real))
            return decimal;
    }
}

Decimal py_shortest_decimal(double real)
{
    Decimal decimal = real > 1e-13 && real < 1e15 ? shortest_by_arithmetic(real) : shortest_by_trial(real);
    for (; decimal.digits % 10 == 0; decimal.digits /= 10)
        decimal.exponent++;
    return decimal;
}

static void append_decimal(Text *out, Decimal decimal)
{
    char buffer[20], *const end = buffer + sizeof buffer, *digits = end;
    for (; decimal.digits; decimal.digits /= 10)
        *--digits = (char)('0' + decimal.digits % 10);
    const int count = (int)(end - digits), point = count + decimal.exponent;

    const bool scientific = point > 16 || point < -3;
    if (!scientific && point <= 0) {
        tt_append_bytes(out, "0.000", (size_t)(2 - point));
        tt_append_bytes(out, digits, (size_t)count);
        return;
    }
    const int before = scientific ? 1 : point < count ? point : count;
    tt_append_bytes(out, digits, (size_t)before);
    if (before < count) {
        tt_append_char(out, '.');
        tt_append_bytes(out, digits + before, (size_t)(count - before));
    }
    if (scientific) {
        tt_appendf(out, "e%+03d", point - 1);
    } else if (before == count) {
        tt_append_repeated(out, '0', (size_t)(point - count));
        tt_append_bytes(out, ".0", 2);
    }
}

void py_append_float(Text *out, double real)
{
    enum { WORK = 60 };
    tt_charge(WORK);
    if (signbit(real) && !isnan(real))
        tt_append_char(out, '-');
    real = fabs(real);
    if (!isfinite(real) || real == 0)
        tt_append(out, real == 0 ? "0.0" : isnan(real) ? "nan" : "inf");
    else
        append_decimal(out, py_shortest_decimal(real));
}
