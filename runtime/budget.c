#include "runtime/budget.h"

#include "runtime/error.h"
#include "runtime/language.h"
#include "runtime/memory.h"

enum { WRITE_WORK = 100 };

Meter tt_meter = {.work = TT_UNLIMITED, .output = TT_UNLIMITED, .memory_ceiling = TT_UNLIMITED};
volatile sig_atomic_t tt_interrupt_requested;

static void request_interrupt(int signal_number)
{
    tt_interrupt_requested = 1;
}

void tt_catch_interrupts(bool cuts_reads)
{
    const struct sigaction action = {.sa_handler = request_interrupt,
                                     .sa_flags = cuts_reads ? 0 : SA_RESTART};
    sigaction(SIGINT, &action, NULL);
}

Meter tt_budget_begin(Budget budget)
{
    const Meter outer = tt_meter;
    tt_meter.work = budget.work;
    tt_meter.output = budget.output;
    tt_meter.memory_ceiling = tt_bytes_in_use() + budget.memory;
    return outer;
}

void tt_budget_end(Meter outer)
{
    outer.depth = tt_meter.depth;
    tt_meter = outer;
}

void tt_stop_work(void)
{
    if (tt_interrupt_requested) {
        tt_interrupt_requested = 0;
        tt_raise(TT_INTERRUPT, "%s", "");
    }
    tt_meter.work = -1; /* Stays spent, however often it is charged again. */
    tt_raise(TT_LIMIT, "%s", _("the code ran for too long"));
}

void tt_charge_output(int64_t bytes)
{
    tt_owe(WRITE_WORK);
    tt_meter.output -= bytes;
    if (tt_meter.output < 0)
        tt_raise(TT_LIMIT, "%s", _("the code printed too much"));
}

void tt_stop_recursion(const char *where)
{
    tt_raise(TT_RECURSION_ERROR, "maximum recursion depth exceeded%s", where);
}
