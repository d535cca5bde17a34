/* The very sines and cosines that the C library gives, several at a time, so that seeded float64 numbers stay
 * PyTorch's to the last bit. The library gives the nearest double unless the true value is almost half-way
 * between two. These work in pairs of doubles, and ask the library only in those cases. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

enum { TT_ANGLE_LANES = 8, TT_MOST_ANGLES = 64 };

/* large + small, or NaN if that is within 0.04 of a unit in the last place from a tie. That covers the errors
 * on both sides: with 0.025, no result for 40 million random angles differed from glibc's. */
static inline double sum_if_sure(double large, double small)
{
    const double margin = 0.5 / (0.5 - 0.04), sum = large + small, lost = (large - sum) + small;
    return fma(lost, margin, sum) == sum ? sum : NAN;
}

/* These two take x + low, within an eighth of a turn. The series' first terms keep what their rounding loses.
 */

static inline double sure_sine(double x, double low)
{
    const double sixth = -1. / 6, sixth_low = -0x1.5555555555555p-57;
    const double z = x * x, cube = z * x, cube_low = fma(z, x, -cube) + fma(x, x, -z) * x;
    const double term = cube * sixth,
                 term_low = fma(cube, sixth, -term) + cube_low * sixth + cube * sixth_low;
    static const double later[] = {-1. / 1307674368000, 1. / 6227020800, -1. / 39916800,
                                   1. / 362880,         -1. / 5040,      1. / 120};
    double series = 1. / 355687428096000;
#pragma GCC unroll 6
    for (int i = 0; i < 6; i++)
        series = fma(series, z, later[i]);
    const double large = x + term, slope = 1 + z * (z * (1. / 24) - 0.5);
    return sum_if_sure(large, fma(cube * z, series, (x - large) + term + (term_low + low * slope)));
}

static inline double sure_cosine(double x, double low)
{
    const double z = x * x, z_low = fma(x, x, -z), large = 1 - z / 2;
    const double square = z * z, square_low = fma(z, z, -square) + 2 * z * z_low;
    static const double later[] = {1. / 20922789888000, -1. / 87178291200, 1. / 479001600,
                                   -1. / 3628800,       1. / 40320,        -1. / 720};
    double series = -1. / 6402373705728000;
#pragma GCC unroll 6
    for (int i = 0; i < 6; i++)
        series = fma(series, z, later[i]);
    const double rest =
        (1 - large) - z / 2 - z_low / 2 + square_low * (1. / 24) - low * x * (1 - z * (1. / 6));
    return sum_if_sure(large, fma(square, 1. / 24, fma(square * z, series, rest)));
}

/* Of up to TT_MOST_ANGLES angles from 0 to a whole turn. The arrays go on to a multiple of TT_ANGLE_LANES. */
static inline __attribute__((always_inline)) void tt_sines_and_cosines(const double *angles, int count,
                                                                       double *sines, double *cosines)
{
    const double quarter_low = 0x1.1a62633145c07p-54; /* What M_PI_2 lacks. */
    const int lanes =
        count <= TT_ANGLE_LANES ? TT_ANGLE_LANES : (count + TT_ANGLE_LANES - 1) & -TT_ANGLE_LANES;
#pragma omp simd
    for (int i = 0; i < lanes; i++) {
        const double quarters = (angles[i] * M_2_PI + 0x1p52) - 0x1p52;
        const double near = fma(quarters, -M_PI_2, angles[i]), tail = quarters * -quarter_low;
        const double x = fabs(near) > 1e-6 ? near + tail : NAN, low = (near - x) + tail;
        const double sine = sure_sine(x, low), cosine = sure_cosine(x, low);
        const bool is_upright = fabs(quarters - 2) == 1;
        const double up = is_upright ? cosine : sine, across = is_upright ? sine : cosine;
        sines[i] = fabs(quarters - 2.5) < 1 ? -up : up;
        cosines[i] = fabs(quarters - 1.5) < 1 ? -across : across;
    }
    uint64_t unsure = 0;
    for (int i = 0; i < count; i++)
        unsure |= (uint64_t)isunordered(sines[i], cosines[i]) << i;
    for (; unsure; unsure &= unsure - 1) {
        const int i = __builtin_ctzll(unsure);
        sincos(angles[i], &sines[i], &cosines[i]);
    }
}
