/* The range family on the CPU: values are worked out a block at a time, and then cast. */
#include "engine/jobs/range.h"

#include "engine/cpu/convert.h"

enum { BLOCK = 512, GRAIN = 1 << 16 };

typedef union {
    double reals[BLOCK];
    int64_t integers[BLOCK];
} Block;

TT_VECTORISED __attribute__((flatten)) static void compute(RangeJob job, Block *block, int64_t first,
                                                           int count)
{
    if (job.kind == RANGE_OF_INTEGERS)
        for (int i = 0; i < count; i++)
            block->integers[i] = tt_counted_integer(&job, first, i);
    else if (job.kind == RANGE_OF_REALS)
        for (int i = 0; i < count; i++)
            block->reals[i] = tt_counted_real(&job, first, i);
    else
        for (int i = 0; i < count; i++)
            block->reals[i] = tt_spaced_real(&job, first, i);
}

static Status fill_range(const void *context, int64_t begin, int64_t end)
{
    const RangeJob *job = context;
    const int64_t width = tt_width(job->dtype);
    Block block;
    for (int64_t first = begin; first < end; first += BLOCK) {
        const int count = (int)tt_least(BLOCK, end - first);
        compute(*job, &block, first, count);
        for (int i = 0; job->kind == RANGE_OF_POWERS && i < count; i++)
            block.reals[i] = pow(job->base, block.reals[i]);
        tt_cpu_convert((char *)job->output + first * width, job->dtype, width, (const char *)&block,
                       job->kind == RANGE_OF_INTEGERS ? TT_INT64 : TT_FLOAT64, sizeof(double), count);
    }
    return TT_OK;
}

Status tt_cpu_range(int gpu, const RangeJob *job)
{
    return tt_parallel_for(job->count, GRAIN, fill_range, job);
}
