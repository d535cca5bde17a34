/* Each element of a matrix is used only a few times, so it is widened in registers. */
#include "engine/cpu/product_halves.h"

#include <stdlib.h>

#include "engine/cpu/avx2.h"
#include "engine/cpu/lanes.h"

#if TT_BUILDS_AVX2

enum { LANES = 8, HEIGHT = 8, LONGEST_SUM = 4096 /* Longer ones go in parts, for accuracy. */ };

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

TT_AVX2 static void take_dots(float *totals, const uint16_t *const *rows, const float *vector,
                              const HalfDots *job)
{
    for (int64_t done = 0; done < job->depth; done += LONGEST_SUM) {
        const int64_t stop = tt_least(done + LONGEST_SUM, job->depth);
        if (job->dtype == TT_FLOAT16)
            add_dots(totals, rows, vector, done, stop, TT_FLOAT16);
        else
            add_dots(totals, rows, vector, done, stop, TT_BFLOAT16);
    }
}

static Status multiply_blocks(const void *context, int64_t begin, int64_t end)
{
    const HalfDots *job = context;
    const int64_t blocks_each = pieces_of(job->rows, HEIGHT);
    for (int64_t block = begin; block < end; block++) {
        const int64_t batch = block / blocks_each, first = block % blocks_each * HEIGHT;
        const uint16_t *matrix = (const uint16_t *)job->matrices.data + batch * job->matrices.batch_stride;
        const uint16_t *rows[HEIGHT]; /* Past the last, that one is repeated. */
        for (int i = 0; i < HEIGHT; i++)
            rows[i] = matrix + tt_least(first + i, job->rows - 1) * job->matrices.leading;
        const float *vector = (const float *)job->vectors.data + batch * job->vectors.batch_stride;
        float *output = job->output + batch * job->rows * job->count + first * job->row_stride;
        for (int64_t left = job->count; left > 0;
             left--, vector += job->vectors.leading, output += job->vector_stride) {
            float totals[HEIGHT] = {0};
            take_dots(totals, rows, vector, job);
            for (int i = 0; i < tt_least(HEIGHT, job->rows - first); i++)
                output[i * job->row_stride] =
                    job->accumulates ? output[i * job->row_stride] + totals[i] : totals[i];
        }
    }
    return TT_OK;
}

bool tt_cpu_suits_half_dots(int64_t depth)
{
    return depth >= LANES && tt_has_avx2();
}

Status tt_cpu_half_dots(const HalfDots *job)
{
    return share_out(job->batch * pieces_of(job->rows, HEIGHT),
                     job->batch * job->rows * job->depth * job->count, multiply_blocks, job);
}

#else

bool tt_cpu_suits_half_dots(int64_t depth)
{
    return false;
}

Status tt_cpu_half_dots(const HalfDots *job)
{
    abort();
}

#endif
