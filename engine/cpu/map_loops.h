/* Stamps out one type's loops, and their table. Define Number, TT_NUMBER_IS_REAL and LOOP_TABLE first. */
#include "engine/cpu/map.h"
#include "engine/cpu/vector_math.h"

#include <tgmath.h>

#include "engine/jobs/formulas.h"

#pragma GCC diagnostic ignored "-Wtype-limits" /* `x < 0` is a fair formula for an unsigned type too. */

static inline Number as_number(Scalar value)
{
    return value.dtype == TT_FLOAT64 ? (Number)value.real : (Number)value.integer;
}

/* flatten: a helper that is not inlined before the loop is cloned cannot be inlined afterwards. */
#define LOOP(name, arity, formula, Result, lanes, divides)                                                 \
    TT_VECTORISED __attribute__((flatten)) static bool map_##name(char *const *runs,                       \
                                                                  const Scalar *parameters, int64_t count) \
    {                                                                                                      \
        __attribute__((unused)) const Number p = as_number(parameters[0]), q = as_number(parameters[1]),   \
                                             r = as_number(parameters[2]);                                 \
        const Number *as = (Number *)runs[1], *bs = (Number *)runs[arity > 1 ? 2 : 1],                     \
                     *cs = (Number *)runs[arity > 2 ? 3 : 1];                                              \
        Result *results = (Result *)runs[0];                                                               \
        if (divides && has_zero(bs, count))                                                                \
            return false;                                                                                  \
        _Pragma("omp simd") for (int64_t i = 0; i < (count & -lanes); i++)                                 \
        {                                                                                                  \
            __attribute__((unused)) const Number a = as[i], b = bs[i], c = cs[i], x = a;                   \
            results[i] = (Result)(formula);                                                                \
        }                                                                                                  \
        return true;                                                                                       \
    }

static inline bool has_zero(const Number *numbers, int64_t count)
{
    Number zeros = 0;
    for (int64_t i = 0; i < count; i++)
        zeros = numbers[i] == 0 ? 1 : zeros;
    return zeros != 0;
}

/* Each word of the `types` column either passes a row on, with its loop's particulars, or drops it. */
#define NO_TYPES(use, ...)
#define NUMBERS(use, ...) use(__VA_ARGS__, Number, 1, false)
#define TESTS(use, ...) use(__VA_ARGS__, bool, 1, false)
#define DIVISIONS(use, ...) use(__VA_ARGS__, Number, 1, !TT_NUMBER_IS_REAL)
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
