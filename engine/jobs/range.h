/* The range family: evenly spaced values. C and CUDA both read this header.
 * A formula takes an element's number as `first + i`, since a loop over an int vectorises. */
#pragma once

#include <math.h>

#include "engine/backend.h"
#include "engine/jobs/loop.h"

typedef enum {
    RANGE_OF_INTEGERS, /* tt_counted_integer; `start` and `step` are integers. In the others they are reals.
                        */
    RANGE_OF_REALS,    /* tt_counted_real */
    RANGE_BETWEEN,     /* tt_spaced_real */
    RANGE_OF_POWERS,   /* pow(base, tt_spaced_real) */
} RangeKind;

struct RangeJob {
    RangeKind kind;
    Scalar start, step;
    double end, base;
    DType dtype;   /* Each value is cast to it. */
    int64_t count; /* At least 1. */
    void *output;  /* Contiguous. */
};

TT_SHARED int64_t tt_counted_integer(const RangeJob *job, int64_t first, int i)
{
    return job->start.integer + job->step.integer * (first + i);
}

TT_SHARED double tt_real_base(const RangeJob *job, double index)
{
    const double base = fma(job->step.real, index, job->start.real);
    return job->dtype == TT_FLOAT32 ? (double)(float)base : base;
}

/* PyTorch fills pairs of 32-byte vectors, each from its own rounded first value, and then the rest one by
 * one. That shows: it is why arange(-1, 1, 0.1) has no exact zero. */
TT_SHARED double tt_counted_real(const RangeJob *job, int64_t first, int i)
{
    const int lanes = job->dtype == TT_FLOAT32 ? 8 : 4;
    const int64_t in_vectors = (job->count & -(2 * lanes)) - first;
    const int lane =
        ((int)(first & 7) + i) & (lanes - 1) & -(i < (int)(in_vectors < INT32_MAX ? in_vectors : INT32_MAX));
    return fma(job->step.real, (double)lane, tt_real_base(job, (double)first + (i - lane)));
}

/* Each half is counted from its own end, so that both ends are exact. */
TT_SHARED double tt_spaced_real(const RangeJob *job, int64_t first, int i)
{
    const double index = (double)first + i, start = job->start.real, end = job->end;
    const int64_t from_start = (job->count + (job->count == 1)) / 2;
    const double last = (double)(job->count - 1), half = (double)from_start;
    const double steps = index < half ? index : index - last, from = index < half ? start : end;
    /* PyTorch rounds the product only in logspace, and that decides whether a power is whole. */
    return job->kind == RANGE_OF_POWERS ? job->step.real * steps + from : fma(job->step.real, steps, from);
}
