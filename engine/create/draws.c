/* The twister is sequential, so each fill takes its words a block at a time and shapes them in vector loops.
 */
#include "engine/create/draws.h"

#include <math.h>

#include "engine/cpu/map.h"
#include "engine/create/sines.h"

enum { BLOCK = 1024, GROUP = TT_NORMAL_GROUP, PAIRS = GROUP / 2, GRAIN = 1 << 14 };

_Static_assert((int)PAIRS == (int)TT_ANGLE_LANES, "a group's angles are turned at once");

typedef union {
    float floats[BLOCK];
    double doubles[BLOCK];
    int64_t integers[BLOCK];
} Block;

static int block_length(int64_t first, int64_t end)
{
    return end - first < BLOCK ? (int)(end - first) : BLOCK;
}

static char *element_at(const Draws *draws, int64_t index)
{
    return draws->data + index * (int64_t)tt_dtypes[draws->dtype].size;
}

static void put(const Draws *draws, int64_t first, const void *values, DType dtype, int count)
{
    tt_cpu_convert(element_at(draws, first), draws->dtype, (int64_t)tt_dtypes[draws->dtype].size, values,
                   dtype, (int64_t)tt_dtypes[dtype].size, count);
}

static inline float unit_float(uint32_t word)
{
    return (float)(int32_t)(word & 0xffffff) * 0x1p-24F;
}

/* In two exact parts, since few processors convert 64-bit integers in vectors. */
static inline double unit_double(uint32_t high, uint32_t low)
{
    return (double)(int32_t)((high & 0x1fffff) << 1 | low >> 31) * 0x1p-22 +
           (double)(int32_t)(low & 0x7fffffff) * 0x1p-53;
}

uint64_t tt_draw_64_bits(Twister *twister)
{
    const uint64_t high = tt_twister_next(twister);
    return high << 32 | tt_twister_next(twister);
}

TT_VECTORISED static void draw_floats(float *restrict out, int count, Twister *twister)
{
    uint32_t words[BLOCK];
    tt_twister_fill(twister, words, (size_t)count);
    for (int i = 0; i < count; i++)
        out[i] = unit_float(words[i]);
}

TT_VECTORISED static void draw_doubles(double *restrict out, int count, const Draws *draws)
{
    uint32_t words[2 * BLOCK];
    if (draws->drawn_as == TT_FLOAT64) {
        tt_twister_fill(draws->twister, words, 2 * (size_t)count);
        for (int i = 0; i < count; i++)
            out[i] = unit_double(words[2 * i], words[2 * i + 1]);
    } else {
        tt_twister_fill(draws->twister, words, (size_t)count);
        for (int i = 0; i < count; i++)
            out[i] = unit_float(words[i]);
    }
}

double tt_refill_supply(UnitSupply *supply)
{
    Twister *twister = supply->twister;
    double first;
    draw_doubles(&first, 1, &(Draws){.drawn_as = TT_FLOAT64, twister});
    /* Reading no further than the twister's present words lets it be turned back. */
    const int place = twister->next;
    supply->taken = 0;
    supply->count = (int)tt_least(TT_UNITS_AHEAD, (TT_TWISTER_WORDS - place) / 2);
    draw_doubles(supply->units, supply->count, &(Draws){.drawn_as = TT_FLOAT64, twister});
    twister->next = place;
    return first;
}

/* Rounding may reach the upper end, which then stands for the lower one. */
TT_VECTORISED static void stretch_floats(float *values, int count, float from, float to)
{
    for (int i = 0; i < count; i++) {
        const float value = fmaf(values[i], to - from, from);
        values[i] = value == to ? from : value;
    }
}

TT_VECTORISED static void stretch_doubles(double *values, int count, double from, double to)
{
    for (int i = 0; i < count; i++) {
        const double value = fma(values[i], to - from, from);
        values[i] = value == to ? from : value;
    }
}

static void exclude_upper_end(float *values, int count, DType dtype, double from, double to)
{
    const double end = tt_cast(tt_real(to), dtype).real;
    for (int i = 0; i < count; i++)
        if (tt_cast(tt_real(values[i]), dtype).real == end)
            values[i] = (float)from;
}

void tt_draw_uniform(const Draws *draws, double from, double to)
{
    Block block;
    for (int64_t first = 0; first < draws->count; first += BLOCK) {
        const int count = block_length(first, draws->count);
        if (draws->dtype == TT_FLOAT64) {
            double *values = (double *)draws->data + first;
            draw_doubles(values, count, draws);
            stretch_doubles(values, count, from, to);
            continue;
        }
        float *values = draws->dtype == TT_FLOAT32 ? (float *)draws->data + first : block.floats;
        draw_floats(values, count, draws->twister);
        stretch_floats(values, count, (float)from, (float)to);
        if (draws->dtype != TT_FLOAT32) {
            exclude_upper_end(values, count, draws->dtype, from, to);
            put(draws, first, values, TT_FLOAT32, count);
        }
    }
}

/* Makes `count` standard normal numbers, up to a group of them. Of an odd count, the last pair's second is
 * spared. */
TT_VECTORISED static void draw_pairs(double *normals, int count, Twister *twister)
{
    const int pairs = (int)tt_least(PAIRS, (count + 1) / 2);
    uint32_t words[PAIRS][4];
    double angles[PAIRS] = {0}, radii[PAIRS], sines[PAIRS], cosines[PAIRS];
    tt_twister_fill(twister, &words[0][0], 4 * (size_t)pairs);
    for (int i = 0; i < pairs; i++)
        angles[i] = 2 * M_PI * unit_double(words[i][0], words[i][1]);
    for (int i = 0; i < pairs; i++)
        radii[i] = sqrt(-2 * log1p(-unit_double(words[i][2], words[i][3])));
    tt_sines_and_cosines(angles, pairs, sines, cosines);
    for (int i = 0; i < pairs; i++) {
        normals[2 * i] = radii[i] * cosines[i];
        normals[2 * i + 1] = twister->spare_normal = radii[i] * sines[i];
    }
    twister->has_spare_normal = count % 2;
}

void tt_draw_normal_pairs(const Draws *draws, double mean, double deviation)
{
    Twister *twister = draws->twister;
    for (int64_t first = 0; first < draws->count; first += GROUP) {
        const int count = (int)tt_least(GROUP, draws->count - first), spared = twister->has_spare_normal;
        double normals[1 + GROUP];
        normals[0] = twister->spare_normal;
        draw_pairs(normals + spared, count - spared, twister);
        for (int i = 0; i < count; i++)
            normals[i] = normals[i] * deviation + mean;
        put(draws, first, normals, TT_FLOAT64, count);
    }
}

/* The logarithm of a positive, normal float: 2 atanh((m - 1) / (m + 1)) for its mantissa m near 1. */
static inline float logarithm(float x)
{
    enum { HALF_ROOT_TWO = 0x3f3504f3, MANTISSA_BITS = 23 };
    union {
        float real;
        int32_t bits;
    } number = {x};
    const int32_t exponent = (number.bits - HALF_ROOT_TWO) >> MANTISSA_BITS;
    number.bits -= exponent * (1 << MANTISSA_BITS);
    const float excess = number.real - 1, ratio = excess / (2 + excess), square = ratio * ratio;
    const float tail = square * (2.F / 3 + square * (2.F / 5 + square * (2.F / 7 + square * (2.F / 9))));
    return (float)exponent * (float)M_LN2 + (excess - ratio * (excess - tail));
}

/* Box and Muller's transform, in place, of whole groups. The angle is split into quarter turns and a rest
 * within an eighth of a turn, where short series give its sine and cosine. */
TT_VECTORISED static void shape_floats(float *values, int64_t count, float mean, float deviation)
{
    for (float *group = values; group < values + count; group += GROUP) {
#pragma omp simd
        for (int i = 0; i < PAIRS; i++) {
            const float radius = sqrtf(-2 * logarithm(1 - group[i])),
                        angle = (float)(2 * M_PI) * group[i + PAIRS];
            const int32_t quarters = (int32_t)(4 * group[i + PAIRS] + 0.5F);
            const float x =
                angle - (float)quarters * 1.5703125F - (float)quarters * (float)(M_PI_2 - 1.5703125);
            const float y = x * x;
            const float sine =
                x + x * y * (-1.F / 6 + y * (1.F / 120 + y * (-1.F / 5040 + y * (1.F / 362880))));
            const float cosine = 1 + y * (-0.5F + y * (1.F / 24 + y * (-1.F / 720 + y * (1.F / 40320))));
            const float across = quarters & 1 ? sine : cosine, up = quarters & 1 ? cosine : sine;
            group[i] = radius * ((quarters + 1) & 2 ? -across : across) * deviation + mean;
            group[i + PAIRS] = radius * (quarters & 2 ? -up : up) * deviation + mean;
        }
    }
}

/* Those from `redrawn` on may be left unfinished. Each step takes several groups, so that they overlap in the
 * processor. */
TT_VECTORISED static void shape_doubles(double *values, int64_t count, const double *redrawn, double mean,
                                        double deviation)
{
    for (int64_t first = 0; first < count; first += 2 * TT_MOST_ANGLES) {
        const int groups = (int)tt_least(2 * TT_MOST_ANGLES, count - first) / GROUP;
        double(*units)[2][PAIRS] = (void *)(values + first);
        const int pairs = (groups - 1) * PAIRS + (int)tt_least(PAIRS, redrawn - units[groups - 1][0]);
        double angles[TT_MOST_ANGLES], logarithms[TT_MOST_ANGLES], sines[TT_MOST_ANGLES],
            cosines[TT_MOST_ANGLES];
        for (int group = 0; group < groups; group++) {
#pragma omp simd
            for (int i = 0; i < PAIRS; i++) {
                logarithms[group * PAIRS + i] = 1 - units[group][0][i];
                angles[group * PAIRS + i] = 2 * M_PI * units[group][1][i];
            }
        }
        for (int i = 0; i < groups * PAIRS; i++)
            logarithms[i] = i < pairs ? log(logarithms[i]) : 0;
        tt_sines_and_cosines(angles, pairs, sines, cosines);
        for (int group = 0; group < groups; group++) {
#pragma omp simd
            for (int i = 0; i < PAIRS; i++) {
                const double radius = sqrt(-2 * logarithms[group * PAIRS + i]);
                units[group][0][i] = radius * cosines[group * PAIRS + i] * deviation + mean;
                units[group][1][i] = radius * sines[group * PAIRS + i] * deviation + mean;
            }
        }
    }
}

typedef struct {
    const Draws *draws;
    double mean, deviation;
} Bell;

static Status shape_groups(const void *context, int64_t begin, int64_t end)
{
    const Bell *bell = context;
    const int64_t count = bell->draws->count;
    void *values = element_at(bell->draws, begin * GROUP),
         *redrawn = element_at(bell->draws, count % GROUP ? count - GROUP : count);
    if (bell->draws->dtype == TT_FLOAT64)
        shape_doubles(values, (end - begin) * GROUP, redrawn, bell->mean, bell->deviation);
    else
        shape_floats(values, (end - begin) * GROUP, (float)bell->mean, (float)bell->deviation);
    return TT_OK;
}

/* Fills `count` elements from `first` on, whose last 16 are to be drawn again unless the groups are whole. */
static void draw_groups(const Draws *draws, int64_t first, int64_t count, double mean, double deviation)
{
    if (draws->dtype >= TT_FLOAT32) {
        const Draws part = {element_at(draws, first), count, draws->dtype, draws->drawn_as, draws->twister};
        tt_draw_uniform(&part, 0, 1);
        tt_parallel_for(count / GROUP, GRAIN / GROUP, shape_groups, &(Bell){&part, mean, deviation});
        return;
    }
    Block block;
    for (const int64_t end = first + count / GROUP * GROUP; first < end; first += BLOCK) {
        const int length = block_length(first, end);
        draw_floats(block.floats, length, draws->twister);
        shape_floats(block.floats, length, (float)mean, (float)deviation);
        put(draws, first, block.floats, TT_FLOAT32, length);
    }
}

void tt_draw_normal_groups(const Draws *draws, double mean, double deviation)
{
    draw_groups(draws, 0, draws->count, mean, deviation);
    if (draws->count % GROUP != 0)
        draw_groups(draws, draws->count - GROUP, GROUP, mean, deviation);
}

/* The vector logarithm differs in a double's last bits, which only float64 keeps. */
static void take_logs_of_complements(double *units, int count, DType dtype)
{
    for (int i = 0; i < count; i++)
        units[i] = dtype == TT_FLOAT64 ? log1p(-units[i]) : -units[i];
    for (int first = 0; dtype != TT_FLOAT64 && first < count; first += TT_SMALL_MAP) {
        const int64_t length = tt_least(TT_SMALL_MAP, count - first);
        const Grid run = tt_packed_grid(units + first, TT_FLOAT64, length);
        tt_cpu_map_small(&(SmallMap){MAP_log1p, TT_FLOAT64, run.data, &run, 1,
                                     (Scalar[TT_MAP_PARAMETERS]){{0}}, length, 1});
    }
}

void tt_draw_exponential(const Draws *draws, double rate)
{
    Block block;
    for (int64_t first = 0; first < draws->count; first += BLOCK) {
        const int count = block_length(first, draws->count);
        draw_doubles(block.doubles, count, draws);
        take_logs_of_complements(block.doubles, count, draws->dtype);
        for (int i = 0; i < count; i++)
            block.doubles[i] *= -1 / rate;
        put(draws, first, &block, TT_FLOAT64, count);
    }
}

TT_VECTORISED void tt_draw_bernoulli(const Draws *draws, const double *probabilities, int64_t step)
{
    double units[BLOCK];
    float outcomes[BLOCK];
    for (int64_t first = 0; first < draws->count; first += BLOCK) {
        const int count = block_length(first, draws->count);
        draw_doubles(units, count, draws);
        if (step == 0)
            for (int i = 0; i < count; i++)
                outcomes[i] = units[i] < *probabilities ? 1 : 0;
        else
            for (int i = 0; i < count; i++)
                outcomes[i] = units[i] < probabilities[(first + i) * step] ? 1 : 0;
        put(draws, first, outcomes, TT_FLOAT32, count);
    }
}

/* Doubles hold these numbers exactly, and their product finds each quotient without a division. The half
 * keeps it away from the whole numbers, where its rounding could matter. */
TT_VECTORISED static void take_remainders(int64_t *restrict out, const uint32_t *words, int count,
                                          int64_t from, double range)
{
    const double inverse = 1 / range;
    for (int i = 0; i < count; i++) {
        const double word = (double)(int32_t)(words[i] ^ 0x80000000U) + 0x1p31;
        out[i] = from + (int32_t)(word - floor((word + 0.5) * inverse) * range);
    }
}

void tt_draw_integers(const Draws *draws, int64_t from, uint64_t range)
{
    Block block;
    uint32_t words[2 * BLOCK];
    for (int64_t first = 0; first < draws->count; first += BLOCK) {
        const int count = block_length(first, draws->count);
        int64_t *values = draws->dtype == TT_INT64 ? (int64_t *)draws->data + first : block.integers;
        if (draws->drawn_as == TT_INT64) {
            tt_twister_fill(draws->twister, words, 2 * (size_t)count);
            for (int i = 0; i < count; i++) {
                const uint64_t bits = (uint64_t)words[2 * i] << 32 | words[2 * i + 1];
                values[i] = (int64_t)((range ? bits % range : bits) + (uint64_t)from);
            }
        } else {
            tt_twister_fill(draws->twister, words, (size_t)count);
            take_remainders(values, words, count, from, (double)range);
        }
        if (draws->dtype != TT_INT64)
            put(draws, first, values, TT_INT64, count);
    }
}

void tt_shuffle(int64_t *items, int64_t count, Twister *twister)
{
    enum { LOOKAHEAD = 64 }; /* Far partners are fetched while near ones are swapped. */
    uint32_t offsets[LOOKAHEAD];
    for (int64_t first = 0; first < count - 1; first += LOOKAHEAD) {
        const int length = count - 1 - first < LOOKAHEAD ? (int)(count - 1 - first) : LOOKAHEAD;
        tt_twister_fill(twister, offsets, (size_t)length);
        for (int i = 0; i < length; i++) {
            const int64_t left = count - first - i;
            offsets[i] = left > UINT32_MAX ? offsets[i] : offsets[i] % (uint32_t)left;
            __builtin_prefetch(&items[first + i + offsets[i]], 1);
        }
        for (int i = 0; i < length; i++) {
            int64_t *here = &items[first + i], *there = here + offsets[i];
            const int64_t moved = *here;
            *here = *there;
            *there = moved;
        }
    }
}
