/* The softmaxes, in one launch: a team passes over its lane three times, mostly within the cache. */
#include "engine/cuda/families.cuh"
#include "engine/cuda/teams.cuh"
#include "engine/jobs/scan.h"

constexpr int RUN = 4;

template <class Number>
static __global__ void __launch_bounds__(THREADS) normalise(BY_VALUE ScanJob job, BY_VALUE Teams teams)
{
    const Member me = teams.member();
    const Number *input = static_cast<const Number *>(job.input);
    const int64_t first = me.start + me.rank * job.lanes.inner, end = me.start + me.end * job.lanes.inner,
                  step = me.team_size * job.lanes.inner;

    Total<Number> greatest = empty_total<Number>(FOLD_MAX), sum = {0};
#pragma unroll RUN
    for (int64_t at = first; at < end; at += step)
        greatest = join(FOLD_MAX, greatest, Total<Number>{input[at]});
    const Number shift = fold_team(me, FOLD_MAX, greatest).value;

#pragma unroll RUN
    for (int64_t at = first; at < end; at += step)
        sum.value += exp(input[at] - shift);
    sum = fold_team(me, FOLD_SUM, sum);

    const Number scale = 1 / sum.value, offset = log(sum.value);
#pragma unroll RUN
    for (int64_t at = first; at < end; at += step) {
        const Number shifted = input[at] - shift;
        static_cast<Number *>(job.output)[at] =
            job.kind == SCAN_SOFTMAX ? exp(shifted) * scale : shifted - offset;
    }
}

Status run_softmax(int gpu, const ScanJob *job)
{
    Call call(gpu);
    const Teams teams = Teams::plan(job->lanes, RUN, false);
    call.launch(job->dtype == TT_FLOAT32 ? normalise<float> : normalise<double>, teams.blocks(), *job, teams);
    return call.status;
}
