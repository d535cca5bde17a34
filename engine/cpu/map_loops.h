/* Stamps out one type's loops, and their table. Define Number, TT_NUMBER_IS_REAL and LOOP_TABLE first. */
#include "engine/cpu/lanes.h"
#include "engine/cpu/map.h"
#include "engine/cpu/vector_math.h"

#if TT_NUMBER_IS_REAL
#define T Number
#define TYPED(name) name
#include "engine/cpu/bounded_exp.h"
#undef T
#undef TYPED
#define ONE_PLUS_EXP one_plus_exp
#endif

#include <tgmath.h>

#include "runtime/remainder.h"

#define EXACT_REMAINDER tt_fmod
#include "engine/jobs/formulas.h"

#pragma GCC diagnostic ignored "-Wtype-limits" /* `x < 0` is a fair formula for an unsigned type too. */

static inline Number as_number(Scalar value)
{
    return value.dtype == TT_FLOAT64 ? (Number)value.real : (Number)value.integer;
}

static inline bool has_zero(const Number *numbers, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        if (numbers[i] == 0)
            return true;
    return false;
}

/* A step is 1, or 0 for a value that repeats. */
INLINED bool all_easy_divisions(const Number *as, int a_step, const Number *bs, int b_step, int64_t count)
{
    int hard = 0;
    for (int64_t i = 0; i < count; i++)
        hard |= !is_easy_division(as[i * a_step], bs[i * b_step]);
    return !hard;
}

/* As many results as fill a vector, and no fewer than libm takes at once. */
#define CHUNK(Result) (sizeof(Result) < 4 ? 64 / (int)sizeof(Result) : TT_VECTOR_LANES)
enum { WIDEST_CHUNK = CHUNK(bool) };

typedef struct {
    Number p, q, r;
} Parameters;

INLINED Parameters parameters_of(const MapRows *job)
{
    return (Parameters){as_number(job->parameters[0]), as_number(job->parameters[1]),
                        as_number(job->parameters[2])};
}

/* Applies a formula to `count` elements of each input. */
typedef void (*Chunk)(void *results, const Number *a, const Number *b, const Number *c, Parameters with,
                      int count, bool all_easy);

typedef struct {
    int arity, length; /* Of a whole chunk. */
    size_t result_size;
    bool needs_whole_vectors, divides;
} Formula;

/* Where a loop stands in one input's row. A step of 0 keeps it on copies of a value that repeats. */
typedef struct {
    const Number *numbers;
    int64_t step;
} Input;

INLINED Input input_row(const Grid *row, Number *copies, int length)
{
    if (row->column_step != 0)
        return (Input){(const Number *)row->data, 1};
    const Number value = *(const Number *)row->data;
#pragma omp simd
    for (int i = 0; i < length; i++)
        copies[i] = value;
    return (Input){copies, 0};
}

INLINED void run_chunk(Chunk chunk, Formula formula, char *results, const Input *in, Parameters with,
                       int64_t at, int count, bool all_easy)
{
    chunk(results + at * formula.result_size, in[0].numbers + at * in[0].step,
          in[1].numbers + at * in[1].step, in[2].numbers + at * in[2].step, with, count, all_easy);
}

INLINED bool has_hard_division(Input a, Input b, int64_t count)
{
    if (a.step && b.step)
        return !all_easy_divisions(a.numbers, 1, b.numbers, 1, count);
    if (a.step)
        return !all_easy_divisions(a.numbers, 1, b.numbers, 0, count);
    return !all_easy_divisions(a.numbers, 0, b.numbers, 1, b.step ? count : 1);
}

INLINED bool run_row(Chunk chunk, Formula formula, char *results, const Input *in, Parameters with,
                     int64_t count, bool in_place)
{
    if (formula.divides && has_hard_division(in[0], in[1], count)) {
        if (!TT_NUMBER_IS_REAL && has_zero(in[1].numbers, in[1].step ? count : 1))
            return false;
        for (int64_t i = 0; i < count; i++)
            run_chunk(chunk, formula, results, in, with, i, 1, false);
        return true;
    }
    const int rest = (int)count & (formula.length - 1);
    const int64_t whole = count - rest;
    for (int64_t at = 0; at < whole; at += formula.length)
        run_chunk(chunk, formula, results, in, with, at, formula.length, true);
    /* The last chunk overlaps the one before, unless that has overwritten its input. */
    const int half = formula.length / 2;
    const bool overlaps = rest > 0 && whole > 0 && !in_place;
    if (overlaps && rest <= half && !formula.needs_whole_vectors)
        run_chunk(chunk, formula, results, in, with, count - half, half, true);
    else if (overlaps)
        run_chunk(chunk, formula, results, in, with, count - formula.length, formula.length, true);
    else if (!formula.needs_whole_vectors)
        run_chunk(chunk, formula, results, in, with, whole, rest, true);
    return true;
}

INLINED bool run_rows(Chunk chunk, Formula formula, const MapRows *job)
{
    const Parameters with = parameters_of(job);
    const int64_t columns = job->columns;
    Grid row[TT_LOOP_OPERANDS];
    bool in_place = false;
#pragma GCC unroll 4
    for (int i = 0; i <= formula.arity; i++) {
        row[i] = job->grids[i];
        in_place |= i > 0 && row[i].data == row[0].data;
    }
    for (int64_t left = job->rows;;) {
        _Alignas(64) Number copies[TT_MAP_INPUTS][WIDEST_CHUNK];
        Input in[TT_MAP_INPUTS];
#pragma GCC unroll 3
        for (int i = 0; i < TT_MAP_INPUTS; i++)
            in[i] = i < formula.arity ? input_row(&row[i + 1], copies[i], formula.length) : in[0];
        if (!run_row(chunk, formula, row[0].data, in, with, columns, in_place))
            return false;
        if (--left == 0)
            return true;
#pragma GCC unroll 4
        for (int i = 0; i <= formula.arity; i++)
            row[i].data += job->grids[i].row_step;
    }
}

/* The formula is inlined into each clone of the loop, which only works if it is done before cloning: flatten.
 */
#define LOOP(name, arity, formula, Result, lanes, divides)                                                 \
    static inline Result formula_##name(Number a, Number b, Number c, Number x, Number p, Number q,        \
                                        Number r, bool is_easy)                                            \
    {                                                                                                      \
        return (Result)(formula);                                                                          \
    }                                                                                                      \
    INLINED __attribute__((flatten)) void chunk_##name(void *results, const Number *a, const Number *b,    \
                                                       const Number *c, Parameters with, int count,        \
                                                       bool all_easy)                                      \
    {                                                                                                      \
        _Pragma("omp simd") for (int i = 0; i < count; i++)((Result *)results)[i] = formula_##name(        \
            a[i], b[i], c[i], a[i], with.p, with.q, with.r, all_easy || is_easy_division(a[i], b[i]));     \
    }                                                                                                      \
    TT_VECTORISED __attribute__((flatten)) static bool map_##name(const MapRows *job)                      \
    {                                                                                                      \
        return run_rows(chunk_##name, (Formula){arity, CHUNK(Result), sizeof(Result), lanes > 1, divides}, \
                        job);                                                                              \
    }

/* Each word of the `types` column either passes a row on, with its loop's particulars, or drops it. */
#define NO_TYPES(use, ...)
#define NUMBERS(use, ...) use(__VA_ARGS__, Number, 1, false)
#define TESTS(use, ...) use(__VA_ARGS__, bool, 1, false)
#define DIVISIONS(use, ...) use(__VA_ARGS__, Number, 1, true)
#if TT_NUMBER_IS_REAL
#define REALS NUMBERS
#define REAL_TESTS TESTS
#define LIBM(use, ...) use(__VA_ARGS__, Number, TT_VECTOR_LANES, false)
#define INTEGERS NO_TYPES
#else
#define REALS NO_TYPES
#define REAL_TESTS NO_TYPES
#define LIBM NO_TYPES
#define INTEGERS NUMBERS
#endif

#define OPERATION(name, arity, types, formula, ...) types(LOOP, name, arity, formula)
#include "engine/elementwise/operations.def"

#define ENTRY(name, Result, lanes, divides) \
    [MAP_##name] = {map_##name, __builtin_types_compatible_p(Result, bool), lanes > 1},

const MapLoop LOOP_TABLE[MAP_OP_COUNT] = {
#define OPERATION(name, arity, types, ...) types(ENTRY, name)
#include "engine/elementwise/operations.def"
};
