/* Evenly spaced values, with a thread for each. */
#include "engine/cuda/elements.cuh"
#include "engine/cuda/families.cuh"
#include "engine/jobs/range.h"

static __global__ void __launch_bounds__(THREADS) fill_range(BY_VALUE RangeJob job)
{
    const int64_t position = thread_number();
    if (position >= job.count)
        return;
    if (job.kind == RANGE_OF_INTEGERS)
        return store_one(tt_counted_integer(&job, position, 0), job.output, job.dtype, position);
    const double value =
        job.kind == RANGE_OF_REALS ? tt_counted_real(&job, position, 0) : tt_spaced_real(&job, position, 0);
    store_one(job.kind == RANGE_OF_POWERS ? pow(job.base, value) : value, job.output, job.dtype, position);
}

Status run_range(int gpu, const RangeJob *job)
{
    Call call(gpu);
    call.launch(fill_range, blocks_for(job->count), *job);
    return call.status;
}
