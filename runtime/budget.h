/* Counted limits on a program's work, memory, depth and output, and Ctrl-C.
 * Nothing here reads a clock, so a program stops at the same place on every machine. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int64_t work;   /* A unit is about a nanosecond: one element of a simple tensor operation. */
    int64_t memory; /* Bytes, beyond what was in use when the budget started. */
    int64_t output; /* Bytes printed. */
} Budget;

#define TT_UNLIMITED (INT64_MAX / 4)

/* What is left of the running budget. Only the runtime writes to it. */
typedef struct {
    int64_t work, output;
    int64_t memory_ceiling;
    int depth;
} Meter;

extern Meter tt_meter;
extern volatile sig_atomic_t tt_interrupt_requested; /* A signal handler sets it to 1. */

/* From now on SIGINT stops running code, and never the process. With `cuts_reads` it also ends a wait for
 * input. */
void tt_catch_interrupts(bool cuts_reads);

/* Starts a budget, and returns the meter that tt_budget_end puts back. Neither raises. */
Meter tt_budget_begin(Budget budget);
void tt_budget_end(Meter outer);

_Noreturn void tt_stop_work(void);

/* Call before doing the work: on back jumps, on calls and before each piece of an operation.
 * Raises TT_LIMIT or TT_INTERRUPT. work is at most TT_UNLIMITED. */
static inline void tt_charge(int64_t work)
{
    tt_meter.work -= work;
    if (__builtin_expect(tt_meter.work < 0 || tt_interrupt_requested, 0))
        tt_stop_work();
}

/* Counts work where raising is not allowed, or not worth a test. The next tt_charge settles it. */
static inline void tt_owe(int64_t work)
{
    tt_meter.work -= work;
}

void tt_charge_output(int64_t bytes);

/* Bracket each level of a recursion whose depth the input decides. A raise unwinds the count.
 * Past Python's limit tt_enter raises RecursionError, with `where` (" in comparison", or "") at its end. */
enum { TT_MAX_DEPTH = 1000 };
_Noreturn void tt_stop_recursion(const char *where);

static inline void tt_enter(const char *where)
{
    if (__builtin_expect(tt_meter.depth >= TT_MAX_DEPTH, 0))
        tt_stop_recursion(where);
    tt_meter.depth++;
}

static inline void tt_leave(void)
{
    tt_meter.depth--;
}
