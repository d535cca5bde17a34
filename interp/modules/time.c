/* The time module. Nothing really sleeps: a pause is charged as work, and the clocks jump over it. */
#include <math.h>
#include <time.h>

#include "interp/modules/modules.h"
#include "runtime/chance.h"

enum { NANOSECONDS = 1000000000, READING_WORK = 30 };

/* What the program has slept. It is forgotten when the next run begins a round of chance. */
static int64_t *slept(void)
{
    static int64_t nanoseconds;
    static uint64_t round;
    if (round != tt_chance.round)
        nanoseconds = 0;
    round = tt_chance.round;
    return &nanoseconds;
}

/* The variant is the clock. */
static Value time_in_nanoseconds(const Arg *arg)
{
    tt_charge(READING_WORK);
    const clockid_t clock = (clockid_t)py_variant(arg);
    struct timespec now;
    clock_gettime(clock, &now);
    return py_int(now.tv_sec * NANOSECONDS + now.tv_nsec +
                  (clock == CLOCK_PROCESS_CPUTIME_ID ? 0 : *slept()));
}

static Value time_in_seconds(const Arg *arg)
{
    return py_float((double)time_in_nanoseconds(arg).integer / NANOSECONDS);
}

static Value time_sleep(const Arg *arg)
{
    const double seconds =
        arg[0].value.tag == PY_FLOAT ? arg[0].value.real : (double)py_as_index(arg[0].value);
    if (isnan(seconds))
        tt_raise(TT_VALUE_ERROR, "Invalid value NaN (not a number)");
    if (seconds < 0)
        tt_raise(TT_VALUE_ERROR, "sleep length must be non-negative");
    const int64_t nanoseconds = (int64_t)fmin(seconds * NANOSECONDS, (double)TT_UNLIMITED / 2);
    tt_charge(nanoseconds);
    *slept() += nanoseconds;
    return py_none();
}

static void define_time(Members *members)
{
    static const Binding functions[] = {
        {"time()", time_in_seconds, 0, "Seconds since 1970.", CLOCK_REALTIME},
        {"time_ns()", time_in_nanoseconds, 0, "Nanoseconds since 1970.", CLOCK_REALTIME},
        {"perf_counter()", time_in_seconds, 0, "Seconds on a clock for timing code.", CLOCK_MONOTONIC},
        {"perf_counter_ns()", time_in_nanoseconds, 0, "perf_counter in nanoseconds.", CLOCK_MONOTONIC},
        {"monotonic()", time_in_seconds, 0, "Seconds on a clock that never goes back.", CLOCK_MONOTONIC},
        {"process_time()", time_in_seconds, 0, "Seconds of processor time used.", CLOCK_PROCESS_CPUTIME_ID},
        {"sleep(object secs, /)", time_sleep, 0, "Lets that many seconds count as spent, without waiting."},
        {0},
    };
    py_define_functions(members, functions, NULL);
}

Module py_time_module = PY_MODULE("time", define_time);
