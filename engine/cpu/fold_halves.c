#include "engine/cpu/fold_halves.h"

#include <math.h>

#include "engine/cpu/avx2.h"
#include "engine/cpu/lanes.h"

enum { LANES = 8, STEPS = TT_FOLDED_HALVES };

/* Each vector of floats comes from STEPS vectors that lie `step` apart. The next one's start `advance`
 * further.
 */
typedef struct {
    float *floats;
    const uint16_t *halves;
    int64_t vectors, step, advance;
} Stretches;

#if TT_BUILDS_AVX2
TT_AVX2 INLINED __m256 folded(Fold fold, __m256 a, __m256 b)
{
    return fold == FOLD_SUM       ? _mm256_add_ps(a, b)
           : fold == FOLD_PRODUCT ? _mm256_mul_ps(a, b)
           : fold == FOLD_MAX     ? _mm256_max_ps(a, b)
                                  : _mm256_min_ps(a, b);
}

/* The processor's extremes drop NaNs, so those are noted apart. */
TT_AVX2 INLINED void fold_stretches_with(Fold fold, Stretches run, DType dtype)
{
    for (; run.vectors > 0; run.vectors--, run.floats += LANES, run.halves += run.advance) {
        const uint16_t *halves = run.halves;
        __m256 totals[STEPS / 2], nans = {0};
#pragma GCC unroll 8
        for (int pair = 0; pair < STEPS / 2; pair++, halves += 2 * run.step) {
            const __m256 a = tt_widen_by_avx2(halves, dtype), b = tt_widen_by_avx2(halves + run.step, dtype);
            totals[pair] = folded(fold, a, b);
            if (fold == FOLD_MAX || fold == FOLD_MIN)
                nans = _mm256_or_ps(nans, _mm256_cmp_ps(a, b, _CMP_UNORD_Q));
        }
#pragma GCC unroll 7
        for (int node = STEPS / 2 - 1; node > 0; node--) /* A tree, so that few steps wait for another. */
            totals[node & (node - 1)] = folded(fold, totals[node & (node - 1)], totals[node]);
        _mm256_storeu_ps(run.floats, _mm256_blendv_ps(totals[0], _mm256_set1_ps(NAN), nans));
    }
}

TT_AVX2 static void fold_by_avx2(Fold fold, Stretches run, DType dtype)
{
    if (dtype == TT_FLOAT16)
        WITH_CONSTANT_FOLD(fold_stretches_with, fold, run, TT_FLOAT16);
    else
        WITH_CONSTANT_FOLD(fold_stretches_with, fold, run, TT_BFLOAT16);
}
#endif

/* False, with nothing done, on a processor that lacks the instructions. */
static bool fold_stretches(Fold fold, Stretches run, DType dtype)
{
#if TT_BUILDS_AVX2
    if (tt_has_avx2()) {
        fold_by_avx2(fold, run, dtype);
        return true;
    }
#endif
    return false;
}

int64_t tt_widen_and_fold(Fold fold, float *floats, const uint16_t *halves, int64_t count, DType dtype)
{
    const Stretches run = {floats, halves, count / (STEPS * LANES), LANES, STEPS * LANES};
    const int64_t written = fold_stretches(fold, run, dtype) ? run.vectors * LANES : 0,
                  read = written * STEPS;
    tt_cast_run(floats + written, TT_FLOAT32, halves + read, dtype, count - read);
    return written + count - read;
}

bool tt_fold_rows_of_halves(Fold fold, float *floats, const uint16_t *halves, int64_t stride, int64_t width,
                            DType dtype)
{
    const int64_t last = width - LANES;
    return last >= 0 &&
           fold_stretches(fold, (Stretches){floats, halves, (width - 1) / LANES, stride, LANES}, dtype) &&
           fold_stretches(fold, (Stretches){floats + last, halves + last, 1, stride, LANES}, dtype);
}
