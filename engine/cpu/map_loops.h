/* Stamps out one type's loops, and their table. Define Number, TT_NUMBER_IS_REAL and LOOP_TABLE first. */
#include "engine/cpu/map.h"
#include "engine/cpu/vector_math.h"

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

static inline bool all_easy_divisions(const Number *as, const Number *bs, int64_t count)
{
    int hard = 0;
    for (int64_t i = 0; i < count; i++)
        hard |= !is_easy_division(as[i], bs[i]);
    return !hard;
}

/* As many results as fill a vector, and no fewer than libm takes at once. */
#define CHUNK(Result) (sizeof(Result) < 4 ? 64 / (int)sizeof(Result) : TT_VECTOR_LANES)

/* The formula is inlined into each clone of the loop, which only works if it is done before cloning: flatten.
 */
#define LOOP(name, arity, formula, Result, lanes, divides)                                                  \
    static inline Result formula_##name(Number a, Number b, Number c, Number x, Number p, Number q,         \
                                        Number r, bool is_easy)                                             \
    {                                                                                                       \
        return (Result)(formula);                                                                           \
    }                                                                                                       \
    TT_VECTORISED __attribute__((flatten)) static bool map_##name(char *const *runs, unsigned repeated,     \
                                                                  const Scalar *parameters, int64_t count)  \
    {                                                                                                       \
        const Number p = as_number(parameters[0]), q = as_number(parameters[1]),                            \
                     r = as_number(parameters[2]);                                                          \
        const Number *a = (Number *)runs[1], *b = arity > 1 ? (Number *)runs[2] : a;                        \
        const Number *c = arity > 2 ? (Number *)runs[3] : a;                                                \
        Result *results = (Result *)runs[0];                                                                \
        if (divides && !all_easy_divisions(a, b, count)) {                                                  \
            if (!TT_NUMBER_IS_REAL && has_zero(b, count))                                                   \
                return false;                                                                               \
            for (int64_t i = 0; i < count; i++)                                                             \
                results[i] = formula_##name(a[i], b[i], c[i], a[i], p, q, r, is_easy_division(a[i], b[i])); \
            return true;                                                                                    \
        }                                                                                                   \
        enum { STEP = CHUNK(Result) };                                                                      \
        for (uint64_t chunks = (uint64_t)count / STEP; chunks > 0; chunks--, results += STEP) {             \
            _Pragma("omp simd") for (int i = 0; i < STEP; i++) results[i] =                                 \
                formula_##name(a[i], b[i], c[i], a[i], p, q, r, true);                                      \
            a += repeated & 2 ? 0 : STEP;                                                                   \
            b += repeated & 4 ? 0 : STEP;                                                                   \
            c += repeated & 8 ? 0 : STEP;                                                                   \
        }                                                                                                   \
        const int rest = lanes > 1 ? 0 : count & (STEP - 1);                                                \
        _Pragma("omp simd") for (int i = 0; i < rest; i++) results[i] =                                     \
            formula_##name(a[i], b[i], c[i], a[i], p, q, r, true);                                          \
        return true;                                                                                        \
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

#define ENTRY(name, Result, lanes, divides)                                                              \
    [MAP_##name] = {map_##name, divides ? 0 : CHUNK(Result), __builtin_types_compatible_p(Result, bool), \
                    lanes > 1},

const MapLoop LOOP_TABLE[MAP_OP_COUNT] = {
#define OPERATION(name, arity, types, ...) types(ENTRY, name)
#include "engine/elementwise/operations.def"
};
