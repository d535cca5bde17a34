/* Each element of the matrix is used once, so it is widened in registers. */
#include "engine/cpu/product_halves.h"

#include <stdlib.h>

#include "engine/cpu/avx2.h"
#include "engine/cpu/lanes.h"

#if TT_BUILDS_AVX2

enum { LANES = 8, HEIGHT = 8, LONGEST_SUM = 4096 /* Longer ones go in parts, for accuracy. */ };

typedef struct {
    const ProductJob *job;
    DType narrow;
} Plan;

TT_AVX2 INLINED float sum_of_lanes(__m256 vector)
{
    const __m128 four = _mm256_castps256_ps128(vector) + _mm256_extractf128_ps(vector, 1);
    return (four[0] + four[2]) + (four[1] + four[3]);
}

/* A last, partial vector overlaps the one before, and the lanes that it repeats are cleared. */
TT_AVX2 INLINED void add_dots(float *totals, const uint16_t *const *rows, const float *vector, int64_t begin,
                              int64_t end, DType narrow)
{
    __m256 sums[HEIGHT] = {0};
    for (; begin + LANES <= end; begin += LANES) {
        const __m256 factors = _mm256_loadu_ps(vector + begin);
#pragma GCC unroll 8
        for (int i = 0; i < HEIGHT; i++)
            sums[i] = _mm256_fmadd_ps(tt_widen_by_avx2(rows[i] + begin, narrow), factors, sums[i]);
    }
    const __m256 factors = _mm256_loadu_ps(vector + end - LANES);
    const __m256 is_new =
        _mm256_cmp_ps(_mm256_set1_ps((float)(end - begin)), (__m256){7, 6, 5, 4, 3, 2, 1, 0}, _CMP_GT_OQ);
#pragma GCC unroll 8
    for (int i = 0; i < HEIGHT; i++)
        totals[i] += sum_of_lanes(
            sums[i] + _mm256_and_ps(tt_widen_by_avx2(rows[i] + end - LANES, narrow) * factors, is_new));
}

TT_AVX2 static Status multiply_blocks(const void *context, int64_t begin, int64_t end)
{
    const Plan *plan = context;
    const ProductJob *job = plan->job;
    for (int64_t first = begin * HEIGHT; first < end * HEIGHT; first += HEIGHT) {
        const uint16_t *rows[HEIGHT]; /* Past the last, that one is repeated. */
        for (int i = 0; i < HEIGHT; i++)
            rows[i] =
                (const uint16_t *)job->left.data + tt_least(first + i, job->rows - 1) * job->left.leading;
        float totals[HEIGHT] = {0}, *output = (float *)job->output + first;
        for (int64_t done = 0; done < job->depth; done += LONGEST_SUM) {
            const int64_t stop = tt_least(done + LONGEST_SUM, job->depth);
            if (plan->narrow == TT_FLOAT16)
                add_dots(totals, rows, job->right.data, done, stop, TT_FLOAT16);
            else
                add_dots(totals, rows, job->right.data, done, stop, TT_BFLOAT16);
        }
        for (int i = 0; i < tt_least(HEIGHT, job->rows - first); i++)
            output[i] = job->accumulates ? output[i] + totals[i] : totals[i];
    }
    return TT_OK;
}

bool tt_cpu_suits_rows_of_halves(int64_t depth)
{
    return depth >= LANES && tt_has_avx2();
}

Status tt_cpu_multiply_rows_of_halves(const ProductJob *job, DType narrow)
{
    return share_out(pieces_of(job->rows, HEIGHT), job->rows * job->depth, multiply_blocks,
                     &(Plan){job, narrow});
}

#else

bool tt_cpu_suits_rows_of_halves(int64_t depth)
{
    return false;
}

Status tt_cpu_multiply_rows_of_halves(const ProductJob *job, DType narrow)
{
    abort();
}

#endif
