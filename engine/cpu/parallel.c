#include <omp.h>

#include "engine/cpu/cpu.h"

static int thread_count; /* 0 until it is set or first needed. */

int tt_thread_count(void)
{
    if (thread_count == 0)
        thread_count = omp_get_max_threads();
    return thread_count;
}

void tt_set_thread_count(int count)
{
    const int processors = omp_get_num_procs();
    thread_count = count < 1 ? 1 : count > processors ? processors : count;
}

Status tt_parallel_for(int64_t count, int64_t grain, RangeBody body, const void *context)
{
    if (count <= 0)
        return TT_OK;
    if (count / 2 < grain || count == 1 || tt_thread_count() == 1 || omp_in_parallel())
        return body(context, 0, count);

    const int64_t most = count / (grain > 1 ? grain : 1);
    const int64_t parts = most < thread_count ? most : thread_count;
    const int64_t share = count / parts, extra = count % parts;
    int status = TT_OK;
    /* Always the whole team: OpenMP ends the threads that a smaller one leaves out. */
#pragma omp parallel for num_threads(thread_count) schedule(static, 1) reduction(max : status)
    for (int64_t part = 0; part < parts; part++) {
        const int64_t begin = part * share + (part < extra ? part : extra);
        const int outcome = (int)body(context, begin, begin + share + (part < extra));
        status = outcome > status ? outcome : status;
    }
    return (Status)status;
}
