/* Turns an error that nothing caught into a Failure. */
#include <string.h>

#include "interp/vm/exceptions.h"
#include "runtime/arena.h"
#include "runtime/budget.h"
#include "runtime/memory.h"

enum { LONGEST_CHAIN = 20, REPORT_WORK = 5000, STR_WORK = 20 * 1000 * 1000, STR_MEMORY = 16 << 20 };

typedef struct {
    Failure failure;
    Arena *arena; /* Holds or keeps all that the failure refers to. */
} OwnedFailure;

typedef struct {
    const Error *error;
    Arena *arena;
    Failure *failure;
} Report;

static void finalize_failure(void *object)
{
    tt_drop(((OwnedFailure *)object)->arena);
}

static void copy_places(Arena *arena, Failure *failure, const Place *innermost_first, size_t count)
{
    failure->frames = tt_arena_alloc(arena, count, sizeof(Place));
    failure->frame_count = (int)count;
    for (size_t i = 0; i < count; i++) {
        failure->frames[i] = innermost_first[count - 1 - i];
        tt_arena_keep(arena, (void *)failure->frames[i].source);
    }
}

static void find_message(void *context)
{
    Failure *failure = context;
    failure->message = py_str_of(failure->exception);
}

/* A class's `__str__` is the program's code, so it gets a budget and may fail. */
static const char *message_of(Failure *failure)
{
    const Meter meter = tt_budget_begin((Budget){STR_WORK, STR_MEMORY, 0});
    const Error *error = tt_try(find_message, failure);
    const int64_t used = STR_WORK - tt_meter.work;
    tt_budget_end(meter);
    tt_owe(used);
    if (error && (error->kind == TT_MEMORY_ERROR || error->kind == TT_INTERRUPT))
        tt_reraise(error);
    py_end_flight();
    return error ? "<exception str() failed>" : failure->message;
}

static void describe_exception(Arena *arena, Failure *failure, Exception *exception)
{
    const Type *type = py_type_of(py_object(exception));
    failure->exception = py_object(tt_arena_keep(arena, exception));
    failure->kind = exception->is_interrupt ? TT_INTERRUPT : py_kind_of_class(type);
    failure->type_name = type->qualified_name ? py_name_text(type->qualified_name)
                                              : tt_arena_string(arena, py_full_name(type));
    failure->message = tt_arena_string(arena, message_of(failure));
    copy_places(arena, failure, exception->places, exception->place_count);
    if (exception->missing) {
        const char *name = py_name_text(exception->missing);
        failure->suggestion = tt_arena_string(arena, py_suggest_name(exception));
        failure->forgotten_import =
            failure->kind == TT_NAME_ERROR && py_is_standard_module(name) ? name : NULL;
    }
}

static bool is_in_chain(const Failure *failure, Value exception)
{
    while (failure && !py_same(failure->exception, exception))
        failure = failure->earlier;
    return failure != NULL;
}

static void describe_chain(Arena *arena, Failure *first, Exception *exception)
{
    Failure *failure = first;
    describe_exception(arena, failure, exception);
    for (int length = 1; length < LONGEST_CHAIN; length++) {
        failure->earlier_is_cause = !py_is_nothing(exception->cause);
        const Value earlier = exception->hides_context ? exception->cause : exception->context;
        if (py_is_nothing(earlier) || is_in_chain(first, earlier))
            break;
        Failure *next = tt_arena_alloc(arena, 1, sizeof(Failure));
        failure->earlier = next;
        describe_exception(arena, failure = next, exception = earlier.object);
    }
    if (first->kind == TT_INTERRUPT)
        first->exception = py_nothing();
}

static void make_failure(void *context)
{
    Report *report = context;
    OwnedFailure *owned = tt_new(sizeof(OwnedFailure), finalize_failure);
    const PoolMark mark = tt_pool_mark();
    Arena *arena = owned->arena = tt_keep(tt_arena());
    Failure *failure = &owned->failure;
    tt_arena_keep(arena, py_flight.interpreter);

    py_follow_error(report->error);
    if (py_flight.exception && py_land_exception()) {
        describe_chain(arena, failure, py_flight.exception);
    } else {
        failure->kind = py_flight.kind;
        failure->type_name = tt_error_name(failure->kind);
        failure->message = tt_arena_string(arena, report->error->message);
        copy_places(arena, failure, py_flight.places, py_flight.place_count);
    }
    tt_pool_release(mark);
    report->failure = failure;
}

Failure *py_try(void (*body)(void *context), void *context)
{
    static Failure out_of_memory = {
        {.references = TT_IMMORTAL}, TT_MEMORY_ERROR, "MemoryError", "", .follows_shortage = true};
    static Failure interrupted = {{.references = TT_IMMORTAL}, TT_INTERRUPT, "KeyboardInterrupt", ""};
    const int64_t shortages = tt_shortages();
    if (py_flight.is_active)
        py_end_flight();
    Report report = {.error = tt_try(body, context), .failure = &out_of_memory};
    if (!report.error)
        return NULL;

    /* A Ctrl-C that is already there must not cut the report short; it waits. */
    const sig_atomic_t interrupt_requested = tt_interrupt_requested;
    tt_interrupt_requested = 0;
    const Meter meter = tt_budget_begin((Budget){TT_UNLIMITED, TT_UNLIMITED, TT_UNLIMITED});
    const Error *trouble = tt_try(make_failure, &report);
    if (trouble && trouble->kind == TT_INTERRUPT)
        report.failure = &interrupted;
    /* A caller may try many pieces of code under one budget. */
    const int64_t used = REPORT_WORK + TT_UNLIMITED - tt_meter.work;
    tt_budget_end(meter);
    tt_owe(used);
    py_end_flight();
    tt_interrupt_requested |= interrupt_requested;
    report.failure->follows_shortage |= tt_shortages() != shortages;
    return report.failure;
}

void py_pass_on_trouble(const Failure *failure)
{
    if (failure && failure->kind == TT_INTERRUPT)
        tt_raise(TT_INTERRUPT, "%s", "");
    if (failure && failure->follows_shortage)
        tt_raise(TT_MEMORY_ERROR, "%s", "");
}
