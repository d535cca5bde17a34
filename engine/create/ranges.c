/* Evenly spaced values. They are worked out on the host, a block at a time. */
#include <math.h>

#include "engine/cpu/cpu.h"
#include "engine/create/create.h"
#include "runtime/budget.h"

enum { BLOCK = 512, GRAIN = 1 << 16 };

typedef struct Progression Progression;

typedef union {
    double reals[BLOCK];
    int64_t integers[BLOCK];
} Block;

struct Progression {
    /* Writes the values from number `first` on, and returns their dtype. */
    DType (*compute)(const Progression *progression, Block *block, int64_t first, int count);
    Scalar start, step;
    double end, base;
    const Tensor *out;
};

TT_VECTORISED static DType count_integers(const Progression *p, Block *block, int64_t first, int count)
{
    const int64_t step = p->step.integer, start = p->start.integer + step * first;
    for (int i = 0; i < count; i++)
        block->integers[i] = start + step * i;
    return TT_INT64;
}

/* PyTorch fills pairs of 32-byte vectors, each from its own rounded first value, and then the rest one by
 * one. That shows: it is why arange(-1, 1, 0.1) has no exact zero. */
TT_VECTORISED static DType count_reals(const Progression *p, Block *block, int64_t first, int count)
{
    const double start = p->start.real, step = p->step.real;
    const bool is_single = p->out->dtype == TT_FLOAT32;
    const int64_t lanes = is_single ? 8 : 4, vector_end = p->out->numel & -(2 * lanes);
    const int skew = (int)(first % lanes),
              in_vectors = vector_end - first < count ? (int)(vector_end - first) : count;
    for (int i = 0; i < count; i++) {
        const int lane = (skew + i) & (int)(lanes - 1) & -(i < in_vectors);
        const double base = fma(step, (double)first + (i - lane), start);
        block->reals[i] = fma(step, lane, is_single ? (float)base : base);
    }
    return TT_FLOAT64;
}

/* Each half is counted from its own end, so that both ends are exact. */
TT_VECTORISED static DType space_evenly(const Progression *p, Block *block, int64_t first, int count)
{
    const double start = p->start.real, end = p->end, step = p->step.real;
    const double last = (double)(p->out->numel - 1), half = (double)((p->out->numel + (last == 0)) / 2);
    for (int i = 0; i < count; i++) {
        const double index = (double)first + i;
        block->reals[i] = fma(step, index < half ? index : index - last, index < half ? start : end);
    }
    return TT_FLOAT64;
}

static DType space_by_powers(const Progression *p, Block *block, int64_t first, int count)
{
    space_evenly(p, block, first, count);
    for (int i = 0; i < count; i++)
        block->reals[i] = pow(p->base, block->reals[i]);
    return TT_FLOAT64;
}

static Status fill_range(const void *context, int64_t begin, int64_t end)
{
    const Progression *p = context;
    const int64_t size = (int64_t)tt_dtypes[p->out->dtype].size;
    Block block;
    for (int64_t first = begin; first < end; first += BLOCK) {
        const int count = end - first < BLOCK ? (int)(end - first) : BLOCK;
        const DType computed = p->compute(p, &block, first, count);
        tt_cpu_convert(p->out->storage->data + first * size, p->out->dtype, size, (const char *)&block,
                       computed, sizeof(double), count);
    }
    return TT_OK;
}

static Tensor *make(const char *name, Progression progression, int64_t count, DType dtype, Device device)
{
    device = device ? device : tt_settings.default_device;
    if (dtype == TT_BOOL)
        tt_raise(TT_NOT_IMPLEMENTED_ERROR, "\"%s_%s\" not implemented for 'Bool'", name,
                 device == TT_CPU ? "cpu" : "cuda");
    Tensor *t = tt_allocate(TT_INTS(count), dtype, TT_CPU);
    tt_charge(progression.compute == space_by_powers ? 20 * count : count);
    progression.out = t;
    tt_parallel_for(count, GRAIN, fill_range, &progression);
    return tt_placed(t, device);
}

static void expect_range(double start, double end, double step)
{
    if (!(step > 0 || step < 0))
        tt_raise(TT_RUNTIME_ERROR, "step must be nonzero");
    if (!isfinite(start) || !isfinite(end))
        tt_raise(TT_RUNTIME_ERROR, "unsupported range: %g -> %g", start, end);
    if (step > 0 ? end < start : end > start)
        tt_raise(TT_RUNTIME_ERROR, "upper bound and lower bound inconsistent with step sign");
}

static int64_t checked_count(double count)
{
    if (!(count >= 0 && count < 0x1p63))
        tt_raise(TT_RUNTIME_ERROR, "invalid size, possible overflow?");
    return (int64_t)count;
}

static int64_t truncated(Scalar value)
{
    tt_expect_fits(value, TT_INT64);
    return tt_cast(value, TT_INT64).integer;
}

static Progression counting(Scalar start, Scalar step, DType dtype)
{
    if (!tt_is_floating(dtype))
        return (Progression){count_integers, tt_integer(truncated(start)), tt_integer(truncated(step))};
    return (Progression){count_reals, tt_real(tt_scalar_real(start)), tt_real(tt_scalar_real(step))};
}

/* In integers, since a double cannot tell large ones apart. */
static int64_t exact_count(int64_t start, int64_t end, int64_t step)
{
    if (step == 0)
        tt_raise(TT_VALUE_ERROR, "step must be nonzero");
    const __int128 count = ((__int128)end - start + step - (step > 0 ? 1 : -1)) / step;
    checked_count((double)count);
    return (int64_t)count;
}

Tensor *tt_arange(Scalar start, Scalar end, Scalar step, DType dtype, Device device)
{
    if (!dtype && start.dtype != TT_FLOAT64 && end.dtype != TT_FLOAT64 && step.dtype != TT_FLOAT64)
        dtype = TT_INT64;
    const double from = tt_scalar_real(start), to = tt_scalar_real(end), by = tt_scalar_real(step);
    expect_range(from, to, by);
    const int64_t count = dtype == TT_INT64 ? exact_count(truncated(start), truncated(end), truncated(step))
                                            : checked_count(ceil((to - from) / by));
    dtype = tt_dtype_or_default(dtype);
    return make("arange", counting(start, step, dtype), count, dtype, device);
}

Tensor *tt_closed_range(Scalar start, Scalar end, Scalar step, DType dtype, Device device)
{
    const double from = tt_scalar_real(start), to = tt_scalar_real(end), by = tt_scalar_real(step);
    expect_range(from, to, by);
    dtype = tt_dtype_or_default(dtype);
    return make("range", counting(start, step, dtype), checked_count((to - from) / by + 1), dtype, device);
}

/* The value as a tensor of that dtype would hold it. */
static double rounded_to(double value, DType dtype)
{
    return tt_scalar_real(tt_cast(tt_real(value), dtype));
}

static Progression spacing(Scalar start, Scalar end, int64_t steps, DType dtype)
{
    if (steps < 0)
        tt_raise(TT_RUNTIME_ERROR, "number of steps must be non-negative");
    tt_expect_fits(start, dtype);
    tt_expect_fits(end, dtype);
    const double from = rounded_to(tt_scalar_real(start), dtype), to = rounded_to(tt_scalar_real(end), dtype);
    const double step = steps > 1 ? (to - from) / (double)(steps - 1) : 0;
    return (Progression){space_evenly, tt_real(from), tt_real(step), to};
}

Tensor *tt_linspace(Scalar start, Scalar end, int64_t steps, DType dtype, Device device)
{
    dtype = tt_dtype_or_default(dtype);
    Progression progression = spacing(start, end, steps, dtype);
    if (tt_is_floating(dtype) && steps > 1) {
        const double span = rounded_to(progression.end - progression.start.real, dtype);
        progression.step.real = rounded_to(span / (double)(steps - 1), dtype);
    }
    return make("linspace", progression, steps, dtype, device);
}

Tensor *tt_logspace(Scalar start, Scalar end, int64_t steps, double base, DType dtype, Device device)
{
    dtype = tt_dtype_or_default(dtype);
    Progression progression = spacing(start, end, steps, steps == 1 ? TT_FLOAT64 : dtype);
    progression.compute = space_by_powers;
    progression.base = base;
    return make("logspace", progression, steps, dtype, device);
}
