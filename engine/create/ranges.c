/* Evenly spaced values. */
#include "engine/create/create.h"
#include "engine/jobs/range.h"
#include "runtime/budget.h"

static void refuse_bool(const char *name, DType dtype, Device device)
{
    device = device ? device : tt_settings.default_device;
    if (dtype == TT_BOOL)
        tt_raise(TT_NOT_IMPLEMENTED_ERROR, "\"%s_%s\" not implemented for 'Bool'", name,
                 device == TT_CPU ? "cpu" : "cuda");
}

static Tensor *make(const char *name, RangeJob progression, int64_t count, DType dtype, Device device)
{
    if (count > 1)
        refuse_bool(name, dtype, device);
    Tensor *t = tt_allocate(TT_INTS(count), dtype, device);
    device = t->device;
    tt_charge(progression.kind == RANGE_OF_POWERS ? 20 * count : count);
    progression.dtype = dtype;
    progression.count = count;
    progression.output = tt_data(t);
    if (count > 0)
        TT_LAUNCH(device, range, &progression);
    return t;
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

static RangeJob counting(Scalar start, Scalar step, DType dtype)
{
    if (!tt_is_floating(dtype))
        return (RangeJob){RANGE_OF_INTEGERS, tt_integer(truncated(start)), tt_integer(truncated(step))};
    return (RangeJob){RANGE_OF_REALS, tt_real(tt_scalar_real(start)), tt_real(tt_scalar_real(step))};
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
    refuse_bool("arange", dtype, device);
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

static RangeJob spacing(Scalar start, Scalar end, int64_t steps, DType dtype)
{
    if (steps < 0)
        tt_raise(TT_RUNTIME_ERROR, "number of steps must be non-negative");
    if (steps > 1) {
        tt_expect_fits(start, dtype);
        tt_expect_fits(end, dtype);
    }
    const double from = rounded_to(tt_scalar_real(start), dtype), to = rounded_to(tt_scalar_real(end), dtype);
    const double span = tt_is_floating(dtype) ? rounded_to(to - from, dtype) : to - from;
    return (RangeJob){RANGE_BETWEEN, tt_real(from), tt_real(steps > 1 ? span / (double)(steps - 1) : 0), to};
}

Tensor *tt_linspace(Scalar start, Scalar end, int64_t steps, DType dtype, Device device)
{
    dtype = tt_dtype_or_default(dtype);
    if (steps == 1)
        return tt_full(TT_INTS(1), start, dtype, device);
    RangeJob progression = spacing(start, end, steps, dtype);
    if (tt_is_floating(dtype))
        progression.step.real = rounded_to(progression.step.real, dtype);
    return make("linspace", progression, steps, dtype, device);
}

Tensor *tt_logspace(Scalar start, Scalar end, int64_t steps, double base, DType dtype, Device device)
{
    dtype = tt_dtype_or_default(dtype);
    if (steps == 1)
        return tt_full(TT_INTS(1), tt_real(pow(base, tt_scalar_real(start))), dtype, device);
    RangeJob progression = spacing(start, end, steps, dtype);
    progression.kind = RANGE_OF_POWERS;
    progression.base = base;
    return make("logspace", progression, steps, dtype, device);
}
