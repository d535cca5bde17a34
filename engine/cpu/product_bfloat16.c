#include "engine/cpu/product_bfloat16.h"

#include <stdlib.h>
#include <string.h>

#include "engine/cpu/avx512.h"
#include "engine/cpu/lanes.h"
#include "runtime/pages.h"

#if TT_BUILDS_AVX512

#define WITH_BFLOAT16 __attribute__((target(TT_AVX512_FEATURES ",avx512bf16")))

enum {
    LANES = 16,
    /* The sums of HEIGHT rows, by up to this many vectors, stay in registers for the whole depth. */
    HEIGHT = 6,
    MOST_VECTORS = 4,
    TILE_ROWS = 64 * HEIGHT,
    SHALLOWEST = 2,
    DEEPEST = 4096, /* A panel still fits in the second cache. */
    LEAST_WORK = 1 << 16,
};

typedef struct {
    const ProductJob *job;
    int64_t tile_rows, down, across;
} Plan;

/* A panel holds, for each pair of the right operand's rows, vectors of the pairs that lie in one column. */
WITH_BFLOAT16 static void pack_panel(__m512i *panel, const uint16_t *right, int64_t leading, int64_t depth,
                                     int columns)
{
    for (int64_t k = 0; k < depth; k += 2, right += 2 * leading) {
        prefetch(right, 8 * leading * (int64_t)sizeof *right, 3 * 64);
        prefetch(right, 9 * leading * (int64_t)sizeof *right, 3 * 64);
        for (int column = 0; column < columns; column += LANES) {
            const __mmask16 mask = (__mmask16)tt_first_lanes(columns - column);
            const __m256i first = _mm256_maskz_loadu_epi16(mask, right + column);
            const __m256i second = k + 1 < depth ? _mm256_maskz_loadu_epi16(mask, right + leading + column)
                                                 : _mm256_setzero_si256();
            *panel++ = _mm512_cvtepu16_epi32(first) | _mm512_slli_epi32(_mm512_cvtepu16_epi32(second), 16);
        }
    }
}

/* Adds the products of elements k and k + 1 of each row, or only of element k. */
WITH_BFLOAT16 INLINED void add_pair(__m512 *sums, const uint16_t *const *lefts, int64_t k, bool is_single,
                                    const __m512i *panel, int vectors)
{
#pragma GCC unroll 6
    for (int i = 0; i < HEIGHT; i++) {
        int32_t pair = 0;
        memcpy(&pair, lefts[i] + k, is_single ? 2 : 4);
        const __m512bh left = (__m512bh)_mm512_set1_epi32(pair);
#pragma GCC unroll 4
        for (int j = 0; j < vectors; j++)
            sums[i * vectors + j] = _mm512_dpbf16_ps(sums[i * vectors + j], left, (__m512bh)panel[j]);
    }
}

/* Multiplies `height` rows, at most HEIGHT, by the panel. */
WITH_BFLOAT16 INLINED void multiply_rows(const ProductJob *job, uint16_t *out, const uint16_t *left,
                                         int height, const __m512i *panel, int columns, int vectors)
{
    const uint16_t *lefts[HEIGHT]; /* Past the last row, that one is repeated. */
    for (int i = 0; i < HEIGHT; i++)
        lefts[i] = left + tt_least(i, height - 1) * job->left.leading;
    __m512 sums[HEIGHT * MOST_VECTORS];
#pragma GCC unroll 24
    for (int i = 0; i < HEIGHT * vectors; i++)
        sums[i] = _mm512_setzero_ps();
    const int64_t depth = job->depth, stride = job->columns;
    const bool adds = job->accumulates;
    int64_t k = 0;
    do {
        add_pair(sums, lefts, k, false, panel, vectors);
        panel += vectors;
    } while ((k += 2) + 1 < depth);
    if (k < depth)
        add_pair(sums, lefts, k, true, panel, vectors);

#pragma GCC unroll 24
    for (int i = 0; i < HEIGHT * vectors; i++) {
        if (i / vectors >= height)
            return;
        const int column = i % vectors * LANES;
        const __mmask16 mask = (__mmask16)tt_first_lanes(columns - column);
        uint16_t *results = out + i / vectors * stride + column;
        if (adds)
            sums[i] += tt_widen_bfloat16(_mm256_maskz_loadu_epi16(mask, results));
        _mm256_mask_storeu_epi16(results, mask, (__m256i)_mm512_cvtneps_pbh(sums[i]));
    }
}

WITH_BFLOAT16 __attribute__((noinline)) static void multiply_block(const ProductJob *job, uint16_t *out,
                                                                   const uint16_t *left, int height,
                                                                   const __m512i *panel, int columns)
{
    if (columns <= LANES)
        multiply_rows(job, out, left, height, panel, columns, 1);
    else if (columns <= 2 * LANES)
        multiply_rows(job, out, left, height, panel, columns, 2);
    else if (columns <= 3 * LANES)
        multiply_rows(job, out, left, height, panel, columns, 3);
    else
        multiply_rows(job, out, left, height, panel, columns, 4);
}

static Status multiply_tiles(const void *context, int64_t begin, int64_t end)
{
    const Plan *plan = context;
    const ProductJob *job = plan->job;
    __m512i *panel = tt_uncounted_alloc((size_t)pieces_of(job->depth, 2) * MOST_VECTORS * 64);
    if (!panel)
        return TT_NO_MEMORY;
    for (int64_t task = begin; task < end; task++) {
        const int64_t batch = task / (plan->down * plan->across);
        const int64_t first = task / plan->across % plan->down * plan->tile_rows;
        const int64_t column = task % plan->across * MOST_VECTORS * LANES;
        const int columns = (int)tt_least(MOST_VECTORS * LANES, job->columns - column);
        const uint16_t *left = (const uint16_t *)job->left.data + batch * job->left.batch_stride;
        uint16_t *out = (uint16_t *)job->output + batch * job->rows * job->columns + column;
        pack_panel(panel, (const uint16_t *)job->right.data + batch * job->right.batch_stride + column,
                   job->right.leading, job->depth, columns);
        for (int64_t row = first; row < tt_least(first + plan->tile_rows, job->rows); row += HEIGHT)
            multiply_block(job, out + row * job->columns, left + row * job->left.leading,
                           (int)tt_least(HEIGHT, job->rows - row), panel, columns);
    }
    free(panel);
    return TT_OK;
}

bool tt_cpu_prefers_bfloat16(const ProductJob *job)
{
    return job->depth >= SHALLOWEST && job->depth <= DEEPEST &&
           (double)job->batch * (double)job->rows * (double)job->columns * (double)job->depth >= LEAST_WORK &&
           job->rows * job->columns >= LANES && tt_has_avx512() && __builtin_cpu_supports("avx512bf16");
}

Status tt_cpu_multiply_bfloat16(const ProductJob *job)
{
    Plan plan = {job, .down = pieces_of(job->rows, TILE_ROWS),
                 .across = pieces_of(job->columns, MOST_VECTORS * LANES)};
    if (job->batch < 8 && job->rows > 8 * HEIGHT) /* So that two threads get equal work. */
        plan.down += plan.down % 2;
    plan.tile_rows = pieces_of(job->rows, plan.down * HEIGHT) * HEIGHT;
    const int64_t work = job->batch * job->depth * (job->rows * (job->columns + LANES) / 32 + job->columns);
    return share_out(job->batch * plan.down * plan.across, work, multiply_tiles, &plan);
}

#else

bool tt_cpu_prefers_bfloat16(const ProductJob *job)
{
    return false;
}

Status tt_cpu_multiply_bfloat16(const ProductJob *job)
{
    abort();
}

#endif
